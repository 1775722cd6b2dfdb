# Loads rxode2 and compiles the canakinumab model: what an R user waits for before the first replicate.
model <- rxode2::rxode2("plateau = expit(logit(Emax) + etaStudy + etaArm / sqrt(Narm)); ACR20 = plateau * t / (T50 + t)")
