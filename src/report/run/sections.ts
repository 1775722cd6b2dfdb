import type { RunResult } from '../../result/result.ts';
import { middleEstimate } from '../criterion.ts';
import type { Section } from '../document.ts';
import { forestFigures } from '../forest.ts';
import { formatPercent } from '../format.ts';
import { FORECAST_COLUMNS, FORECAST_TITLE, forecastFigures } from '../records/forecasts.ts';
import { INTERVAL_HEADING, intervalFigures } from '../records/intervals.ts';
import { outputBlocks } from '../records/outputs.ts';
import { survivalFigures } from '../records/survival.ts';
import { adaptationSection } from './adaptation.ts';
import { decisionSection } from './decisions.ts';
import { searchSection, timingSection } from './design.ts';
import { escalationSections } from './escalation.ts';
import { estimandSections } from './estimands.ts';
import { estimateSections } from './estimates.ts';
import { expectedSection } from './expected.ts';
import { optimalTimeSection } from './optimal-times.ts';
import { subjectOutcomeSection } from './subject-outcomes.ts';
import { endpointSection, recordViews, retentionSection } from './subjects.ts';
import { successSections } from './success.ts';
import { courseExamples, type Sweep, sweepOf } from './sweep.ts';
import { intervalTable, sweptTable } from './tables.ts';
import { testingSection } from './testing.ts';

function effectSection(sweep: Sweep): Section {
  const { views, note } = courseExamples(sweep);
  const effects = views.flatMap(({ label, point }) =>
    point.comparisons
      .filter(({ expectedPower }) => expectedPower === undefined)
      .map((row) => ({
        comparison: row,
        series: label,
        value: row.estimateP50 === undefined ? row.meanEstimate : middleEstimate(row),
        lower: row.estimateP5,
        upper: row.estimateP95,
      })),
  );
  const largest = sweep.axes.some(({ sizes }) => sizes) && 'At the largest size.';
  const hasMedians = effects.some(({ comparison }) => comparison.estimateP50 !== undefined);
  const infinite = Math.max(
    0,
    ...views.flatMap(({ point }) =>
      point.comparisons.map(({ infiniteEstimates = 0 }) => infiniteEstimates / point.replicates),
    ),
  );
  const caption = (ofRatios: boolean): (string | false)[] => [
    `The ${ofRatios && hasMedians ? 'median' : 'mean'} estimate, and the range that holds 90% of the replicates.`,
    ofRatios &&
      infinite > 0 &&
      `The range leaves out infinite ratios, which ${effects.length > 1 ? 'up to ' : ''}${formatPercent(infinite)} of the replicates have.`,
    largest,
    note,
  ];
  return { heading: 'Effects', blocks: forestFigures(caption, effects) };
}

export function runSections(result: RunResult, sweep = sweepOf(result)): Section[] {
  const hasDropout = sweep.points.some(({ dropout }) => dropout.some(({ rate }) => rate));
  const records = { ...recordViews(sweep, result.timeUnit), hasDropout };
  const errors = sweptTable(sweep, ({ forecastErrors }) => forecastErrors, FORECAST_COLUMNS, {
    title: FORECAST_TITLE,
  });
  const [estimates, troubles] = estimateSections(sweep);
  const tested = sweep.points.some(({ comparisons }) => comparisons.length > 0);
  return [
    ...escalationSections(sweep),
    searchSection(sweep),
    decisionSection(sweep),
    optimalTimeSection(sweep, result.timeUnit),
    testingSection(sweep),
    ...successSections(sweep),
    expectedSection(sweep),
    ...estimandSections(sweep),
    adaptationSection(sweep),
    timingSection(sweep, result.timeUnit),
    { heading: 'Forecasts', blocks: [...forecastFigures(records), ...errors] },
    effectSection(sweep),
    ...(tested && !sweep.rerandomised ? [] : [estimates]),
    { heading: 'Outputs', blocks: sweep.rerandomised ? [] : [...outputBlocks(records), ...survivalFigures(records)] },
    { heading: INTERVAL_HEADING, blocks: [...intervalFigures(records), ...intervalTable(sweep)] },
    subjectOutcomeSection(sweep),
    endpointSection(sweep),
    retentionSection(sweep, result.timeUnit),
    ...(tested && !sweep.rerandomised ? [estimates] : []),
    troubles,
  ];
}
