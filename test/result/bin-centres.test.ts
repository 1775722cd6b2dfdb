import { expect, it } from 'vitest';
import { binCentres } from '../../src/result/layout/records.ts';

it('gives bins to all of eight scattered visits, and none to the gaps between them', () => {
  const visits = [0.5, 1, 2, 4, 8, 12, 24, 36];
  const times = visits.flatMap((visit) => Array.from({ length: 60 }, (_, at) => visit * (0.9 + at / 300)));
  const centres = binCentres(Float64Array.from(times));
  const visitOf = (centre) => visits.find((visit) => Math.abs(centre / visit - 1) < 0.11);
  expect([...new Set(centres.map(visitOf))]).toEqual(visits);
});
