# Lists what a release printed, in $released, that the input no longer says. A later release may add
# keys, so only those that were released are compared.
def comparable: if type == "array" then "\(length) rows" else . end;

. as $now
| $released[0]
| paths(type != "object") as $path
| (getpath($path) | comparable) as $before
| ($now | getpath($path) | comparable) as $after
| select($before != $after)
| "\($path | map(tostring) | join(".")): was \($before), is \($after)"
