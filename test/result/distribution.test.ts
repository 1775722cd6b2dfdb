import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addRanked, mergeDistributions, noDistribution, ranksOf, spreadOf } from '../../src/result/distribution.ts';
import {
  addValue,
  countOf,
  meanOf,
  mergeMoments,
  noMoments,
  rootMeanSquareOf,
  sdOf,
} from '../../src/result/moments.ts';

function momentsOf(values) {
  const moments = noMoments();
  for (const value of values) {
    addValue(moments, value);
  }
  return moments;
}

/** A block of replicates with `subjects` values each. */
function block(first, count, subjects, valueAt, distribution = noDistribution(), done = 0) {
  for (let replicate = first + done; replicate < first + count; replicate++) {
    const ranks = ranksOf(replicate, first);
    for (let subject = 0; subject < subjects; subject++) {
      addRanked(distribution, valueAt(replicate, subject), ranks, subject);
    }
  }
  return distribution;
}

function merged(blocks) {
  const whole = noDistribution();
  for (const part of blocks) {
    mergeDistributions(whole, part);
  }
  return whole;
}

describe('moments', () => {
  it('loses no digits to a large mean', () => {
    // 4, 7, 13 and 16 have the mean 10 and the variance 30.
    const moments = momentsOf([4, 7].map((value) => value + 1e12));
    mergeMoments(moments, momentsOf([13, 16].map((value) => value + 1e12)));
    expect([meanOf(moments), sdOf(moments)]).toEqual([1e12 + 10, Math.sqrt(30)]);
  });

  it('gives equal values their own mean and no spread', () => {
    const moments = momentsOf(new Array(1001).fill(0.1));
    expect([meanOf(moments), sdOf(moments)]).toEqual([0.1, 0]);
  });

  it('passes over values that are not finite', () => {
    const moments = momentsOf([Number.NaN, 3, Infinity, -4]);
    expect([countOf(moments), rootMeanSquareOf(moments)]).toEqual([2, Math.sqrt(12.5)]);
  });

  it('agrees with two passes, wherever the values are split', () => {
    const values = fc.array(fc.integer({ min: -1e6, max: 1e6 }), { minLength: 2, maxLength: 40 });
    const property = fc.property(values, fc.nat(40), (all, split) => {
      const moments = momentsOf(all.slice(0, split));
      mergeMoments(moments, momentsOf(all.slice(split)));
      const mean = all.reduce((sum, value) => sum + value) / all.length;
      const sd = Math.sqrt(all.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (all.length - 1));
      expect(meanOf(moments)).toBeCloseTo(mean, 7);
      expect(sdOf(moments)).toBeCloseTo(sd, 6);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('percentiles', () => {
  it('are exact for few values, over blocks too', () => {
    const valueAt = (replicate, subject) => 1 + 10 * replicate + subject;
    const whole = merged([0, 60, 120, 180].map((first) => block(first, 60, 10, valueAt)));
    // R: quantile(1:2400, c(0.05, 0.5, 0.95))
    const { n, p5, p50, p95 } = spreadOf(whole);
    expect(n).toBe(2400);
    for (const [found, wanted] of [
      [p5, 120.95],
      [p50, 1200.5],
      [p95, 2280.05],
    ]) {
      expect(found).toBeCloseTo(wanted, 9);
    }
  });

  it('come from at least 1,000 values, spread evenly over the replicates, while late blocks are nearly empty', () => {
    const blocks = Array.from({ length: 400 }, (_, index) => block(25 * index, 25, 50, (replicate) => replicate));
    const whole = merged(blocks);
    expect(whole.size).toBeGreaterThan(1000);
    expect(whole.size).toBeLessThan(2700);
    expect(blocks.at(-1).size).toBeLessThan(20);
    // The median of a uniform sample of 1,000 has a standard error of 1.6% of the range.
    expect(Math.abs(spreadOf(whole).p50 - 5000)).toBeLessThan(640);
  });

  it('keep 1,000 values of a visit that few subjects attend', () => {
    const rare = (replicate, subject) => ((replicate * 50 + subject) % 97 === 0 ? replicate : Number.NaN);
    const whole = merged(Array.from({ length: 1000 }, (_, index) => block(10 * index, 10, 50, rare)));
    expect(countOf(whole.moments)).toBeGreaterThan(5000);
    expect(whole.size).toBeGreaterThan(1000);
  });

  it('are the same when a block is put down and taken up again', () => {
    const valueAt = (replicate, subject) => Math.sin(replicate * 1000 + subject);
    const property = fc.property(fc.constantFrom(0, 40, 4000), fc.integer({ min: 1, max: 39 }), (first, done) => {
      const resumed = block(first, 40, 150, valueAt, merged([block(first, done, 150, valueAt)]), done);
      expect(merged([resumed])).toEqual(merged([block(first, 40, 150, valueAt)]));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
