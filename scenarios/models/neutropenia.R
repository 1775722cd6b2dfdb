# An invented cytotoxic drug and the neutrophils that it suppresses, as an nlmixr2 model function. Time is in days.
neutropenia <- function() {
  description <- "Two compartments, and a chain of maturing neutrophils with feedback on their production"
  units <- list(time = "day", dosing = "mg", concentration = "mg/L", neutrophils = "10^9/L")
  ini({
    lcl <- log(240);    label("Clearance at 70 kg (L/day)")
    lvc <- log(40);     label("Central volume at 70 kg (L)")
    lq <- log(120);     label("Distribution clearance (L/day)")
    lvp <- log(90);     label("Peripheral volume (L)")
    lbase <- log(5);    label("Neutrophils at baseline")
    lmtt <- log(5);     label("Mean time to mature (days)")
    lslope <- log(2.4); label("Suppression of production (L/mg)")
    feedback <- c(0, 0.17, 0.5)
    eta.cl + eta.vc ~ c(0.09,
                        0.03, 0.06)
    eta.base ~ 0.1
    eta.slope ~ 0.12
    conc.sd <- 0.2
    anc.sd <- 0.2
  })
  model({
    cl <- exp(lcl + eta.cl) * (WT / 70)^0.75
    vc <- exp(lvc + eta.vc) * WT / 70
    q <- exp(lq)
    vp <- exp(lvp)
    conc <- linCmt()

    base <- exp(lbase + eta.base)
    slope <- exp(lslope + eta.slope)
    ktr <- 4 / exp(lmtt)
    d/dt(marrow) <- ktr * marrow * ((1 - slope * conc) * (base / blood)^feedback - 1)
    d/dt(maturing1) <- ktr * (marrow - maturing1)
    d/dt(maturing2) <- ktr * (maturing1 - maturing2)
    d/dt(maturing3) <- ktr * (maturing2 - maturing3)
    d/dt(blood) <- ktr * (maturing3 - blood)
    marrow(0) <- base
    maturing1(0) <- base
    maturing2(0) <- base
    maturing3(0) <- base
    blood(0) <- base

    anc <- blood
    conc ~ prop(conc.sd)
    anc ~ lnorm(anc.sd)
  })
}
