/* The recorder's limit on descriptors, and its priority. */
#pragma once

#include "protocol/grant.h"

/* Takes as many descriptors as @grant allows. With any grant, it also raises its priority. */
void fw_claim_resources(FwGrant grant);
