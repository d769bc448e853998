cases += []
