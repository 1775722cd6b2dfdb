import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { JointDensity } from '../../estimate/nonlinear/likelihood/joint.ts';
import { MarginalLikelihood } from '../../estimate/nonlinear/likelihood/marginal.ts';
import type { SharedLikelihood } from '../../estimate/nonlinear/likelihood/thread-pool.ts';
import { Control, takeChunks } from './control-block.ts';

const controlBlock: Int32Array = workerData;
const likelihoods: MarginalLikelihood[] = [];

/** A likelihood is sent before the control block names it. */
function current(): MarginalLikelihood {
  const index = Atomics.load(controlBlock, Control.likelihood);
  while (likelihoods.length <= index) {
    const sent: SharedLikelihood = receiveMessageOnPort(parentPort as MessagePort)?.message;
    const { plan, clusters, approximation, memory } = sent;
    likelihoods.push(new MarginalLikelihood(new JointDensity(plan), clusters, approximation, { memory }));
  }
  return likelihoods[index];
}

for (let round = 0; ; ) {
  Atomics.wait(controlBlock, Control.round, round);
  round = Atomics.load(controlBlock, Control.round);
  // A new likelihood is compiled before a chunk is taken, so that no other thread waits for the compiler.
  current();
  takeChunks(controlBlock, current);
}
