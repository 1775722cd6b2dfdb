import { addMultiple, cholesky, dot, solveLower, solveUpper } from '../../numerics/dense.ts';
import { normalAt, type Stream } from '../../numerics/random.ts';
import { allocate } from '../../numerics/slab.ts';
import { gather, gatherColumns } from '../../trial/select.ts';
import { type DesignBasis, findBasis } from '../formula/design/basis.ts';
import { type ModelFrame, numbersOf, roundingSquaresOf } from '../formula/design/frame.ts';
import { combineColumns, gatherRows, type SparseRows } from '../formula/design/sparse-rows.ts';
import { errorComponents } from '../formula/repeated/error-components.ts';
import { fitCovariance, type RepeatedOptimum } from '../formula/repeated/repeated.ts';
import { Unfittable } from '../formula/unfittable.ts';
import type { Cells } from './cells.ts';
import type { ImputationPlan } from './plan.ts';

/** One value of the imputation model's parameters. */
export interface VisitParameters {
  /** For the columns of the design. */
  readonly coefficients: Float64Array;
  /** The lower triangle of Σ, by the visits' codes. */
  readonly covariance: Float64Array;
}

const UNSEEN = 'the values observed do not tell the mean of a missing one, as when nobody in a group attended a visit';

/** The MMRM of the values observed, at its REML optimum. */
export class ImputationModel {
  private readonly basis: DesignBasis;
  private readonly optimum: RepeatedOptimum;
  private readonly visits: number;

  /** `without` is a subject whom the jackknife leaves out. */
  constructor({ formula }: ImputationPlan, cells: Cells, without = -1) {
    const { frame: all, design, observed } = cells;
    const rows = without < 0 ? observed : observed.filter((row) => all.subject[row] !== without);
    if (rows.length === 0) {
      throw new Unfittable('no value was observed');
    }
    const frame: ModelFrame = {
      ...all,
      length: rows.length,
      columns: gatherColumns(all.columns, rows),
      subject: gather(all.subject, rows),
    };
    this.basis = findBasis(gatherRows(design, rows));
    checkEstimable(this.basis, cells, without);
    this.optimum = fitCovariance(
      {
        frame,
        basis: this.basis,
        response: numbersOf(frame, formula.response),
        offset: undefined,
        restartFrom: undefined,
        roundingSquares: () => roundingSquaresOf(frame, formula.response),
      },
      formula.model,
      true,
    );
    this.visits = cells.visits;
    if (this.optimum.attendance.visit.count < cells.visits) {
      throw new Unfittable('nobody has a value at one of the visits');
    }
    if (this.optimum.fit.variances.some(({ mark }) => mark)) {
      throw new Unfittable('nobody attended both of two visits, so their correlation is unknown');
    }
  }

  estimates(): VisitParameters {
    return this.parametersAt(this.optimum.deviance.solution.coefficients);
  }

  /**
   * Draws from the posterior: Σ from an approximation, and then β given Σ exactly. Row i of the stream gives draw i.
   * This moves the deviance from its optimum, so the model is of no use afterwards.
   */
  draw(count: number, stream: Stream): VisitParameters[] {
    const { deviance, fit } = this.optimum;
    const { solution, covariance } = deviance;
    const { visits } = this;
    const root = covariance.slice();
    cholesky(root, visits);
    const components = errorComponents(fit).map((component) => standardise(component, root, visits));
    const error = new Float64Array(visits * visits);
    const coefficients = new Float64Array(solution.coefficients.length);
    return Array.from({ length: count }, (_, draw) => {
      error.fill(0);
      for (const [at, component] of components.entries()) {
        addMultiple(component, normalAt(stream, draw, at), error);
      }
      writeCovariance(root, error, visits, covariance);
      if (Number.isNaN(deviance.solve())) {
        throw new Unfittable('the covariance matrix of the visits is too uncertain to draw from');
      }
      for (let j = 0; j < coefficients.length; j++) {
        coefficients[j] = normalAt(stream, draw, components.length + j);
      }
      solveUpper(solution.factor, coefficients.length, coefficients);
      addMultiple(solution.coefficients, 1, coefficients);
      return this.parametersAt(coefficients);
    });
  }

  /** In the response's unit, from the deviance's Σ and coefficients for its residuals. */
  private parametersAt(ofResiduals: Float64Array): VisitParameters {
    const { leastSquares, unit, deviance } = this.optimum;
    const coefficients = allocate(Float64Array, this.basis.norms.length);
    for (const [k, combination] of this.basis.combinations.entries()) {
      addMultiple(combination, leastSquares[k] + unit * ofResiduals[k], coefficients);
    }
    const covariance = allocate(Float64Array, deviance.covariance.length);
    addMultiple(deviance.covariance, unit * unit, covariance);
    return { coefficients, covariance };
  }
}

/** A mean that is to be imputed must be the same whichever columns are taken as aliased. */
function checkEstimable({ aliases, norms }: DesignBasis, { incomplete }: Cells, without: number): void {
  const isUnknown = (design: SparseRows | undefined): boolean =>
    design !== undefined &&
    [...aliases].some(([column, nullVector]) =>
      combineColumns(design, nullVector).some(
        (value, cell) => Math.abs(value) > 1e-6 * norms[column] && incomplete.subject[cell] !== without,
      ),
    );
  if (isUnknown(incomplete.own) || isUnknown(incomplete.gaps)) {
    throw new Unfittable(UNSEEN);
  }
}

/** C⁻¹ A C⁻ᵀ, from the lower triangle of a symmetric A. */
function standardise(lower: Float64Array, root: Float64Array, n: number): Float64Array {
  const transposed = (at: number): number => (at % n) * n + Math.floor(at / n);
  const solveRows = (matrix: Float64Array): Float64Array => {
    for (let row = 0; row < n; row++) {
      solveLower(root, n, matrix, row * n);
    }
    return matrix;
  };
  const half = solveRows(lower.map((_, at) => lower[Math.max(at, transposed(at))]));
  return solveRows(half.map((_, at) => half[transposed(at)]));
}

/**
 * Writes Σ = C M⁻¹ M⁻ᵀ C', which is C(I + E)C' to first order and always positive definite. As in Bartlett's form of
 * the inverse Wishart law, row i of the triangle M perturbs the regression of visit i on the earlier ones. It spoils E.
 */
function writeCovariance(root: Float64Array, error: Float64Array, n: number, covariance: Float64Array): void {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      error[i * n + j] = i === j ? Math.exp(-error[i * n + i] / 2) : -error[i * n + j];
    }
  }
  const product = allocate(Float64Array, n * n);
  product.set(root);
  for (let i = 0; i < n; i++) {
    solveUpper(error, n, product, i * n);
    for (let j = 0; j <= i; j++) {
      covariance[i * n + j] = dot(product, product, n, i * n, j * n);
    }
  }
}
