/** What is known at one value of the parameter. */
export interface PosteriorPoint {
  /** Less a constant that keeps it from ever passing 0, by which the tails are known to be empty. */
  readonly logLikelihood: number;
  /** The quantities whose means are wanted. */
  readonly values: readonly number[];
}

interface QuadratureNode {
  readonly z: number;
  readonly logWeight: number;
  readonly values: readonly number[];
}

/** A node whose log weight is this far below the greatest adds nothing. */
const NEGLIGIBLE = 20;
const MOST_HALVINGS = 24;
/** While one node has more of the weight than this, the peak is not resolved, even if two rules happen to agree. */
const LARGEST_SHARE = 0.3;

/**
 * Posterior means of smooth functions of a parameter z whose prior is standard normal, by the trapezoid rule. Its step
 * is halved, wherever there is weight, until the means and the total weight move by less than `tolerance`. The rule's
 * error falls faster than any power of the step, so the result is far closer than that.
 */
export function posteriorMeans(at: (z: number) => PosteriorPoint, tolerance: number): number[] {
  let greatest = -Infinity;
  const nodeAt = (z: number): QuadratureNode => {
    const { logLikelihood, values } = at(z);
    const logWeight = logLikelihood - 0.5 * z * z;
    greatest = Math.max(greatest, logWeight);
    return { z, logWeight, values };
  };
  let nodes = [nodeAt(0)];
  for (let z = 1; -0.5 * (z - 1) ** 2 > greatest - NEGLIGIBLE; z++) {
    nodes.unshift(nodeAt(-z));
    nodes.push(nodeAt(z));
  }
  let coarse = sumOver(nodes, greatest);
  for (let halving = 1; halving <= MOST_HALVINGS; halving++) {
    const finer = [nodes[0]];
    for (let index = 1; index < nodes.length; index++) {
      const [left, right] = [nodes[index - 1], nodes[index]];
      if (Math.max(left.logWeight, right.logWeight) > greatest - NEGLIGIBLE) {
        finer.push(nodeAt((left.z + right.z) / 2));
      }
      finer.push(right);
    }
    nodes = finer;
    const fine = sumOver(nodes, greatest);
    const changes = fine.means.map((mean, index) => Math.abs(mean - coarse.means[index]));
    const settled = Math.max(Math.abs(fine.logTotal - Math.LN2 - coarse.logTotal), ...changes) < tolerance;
    coarse = fine;
    if (settled && Math.exp(greatest - fine.logTotal) < LARGEST_SHARE) {
      break;
    }
  }
  return coarse.means;
}

function sumOver(nodes: readonly QuadratureNode[], greatest: number): { logTotal: number; means: number[] } {
  const sums = nodes[0].values.map(() => 0);
  let total = 0;
  for (const { logWeight, values } of nodes) {
    const weight = Math.exp(logWeight - greatest);
    total += weight;
    for (let index = 0; index < sums.length; index++) {
      sums[index] += weight * values[index];
    }
  }
  return { logTotal: greatest + Math.log(total), means: sums.map((sum) => sum / total) };
}
