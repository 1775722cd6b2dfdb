// Draws the design points that the reader of a sweep's report chooses, with the code that drew the page itself.
import { counted, joinLabels } from '../../report/format.ts';
import { answerHtml, sectionsHtml } from '../../report/html/blocks.ts';
import { contentsHtml } from '../../report/html/contents.ts';
import { type Choice, chosenReport } from '../../report/run/choice.ts';
import { sweepOf } from '../../report/run/sweep.ts';
import type { RunResult } from '../../result/result.ts';
import { unpack } from './unpack.ts';

const all = <Found extends Element>(selector: string): Found[] => [...document.querySelectorAll<Found>(selector)];

const [form] = all<HTMLFormElement>('#chooser form');
const [status] = all('#chooser [role=status]');
const [results] = all('#results');
const [overlay] = all<HTMLSelectElement>('#chooser [name=overlay]');
const levels = all<HTMLSelectElement>('#chooser [name=level]');
const overview = [...results.childNodes];
const loaded = unpack('packed-result').then((json) => {
  const result: RunResult = JSON.parse(json);
  return { result, sweep: sweepOf(result) };
});

/** The first option of each list is to choose nothing. */
const chosenIn = ({ selectedIndex }: HTMLSelectElement): number | undefined =>
  selectedIndex > 0 ? selectedIndex - 1 : undefined;

/** A variable cannot be both held and overlaid, so the older choice gives way to the one just `changed`. */
function readChoice(changed?: EventTarget | null): Choice {
  const clashing = levels[overlay.selectedIndex - 1];
  if (clashing?.selectedIndex > 0) {
    (changed === clashing ? overlay : clashing).selectedIndex = 0;
  }
  return { levels: levels.map(chosenIn), overlaid: chosenIn(overlay) };
}

/** Replaces the results, and keeps the section that the reader is looking at where it is on the screen. */
function show(nodes: readonly Node[], words: string): void {
  const topOf = (section: Element): number => section.getBoundingClientRect().top;
  const anchor = all('#results section').findLast((section) => topOf(section) < innerHeight / 3);
  const top = anchor ? topOf(anchor) : 0;
  results.replaceChildren(...nodes);
  status.textContent = words;
  status.parentElement?.classList.toggle('chosen', nodes !== overview);
  all('nav')[0].outerHTML = contentsHtml(all('main h2').map(({ textContent }) => textContent ?? ''));
  const successor = anchor && document.getElementById(anchor.id);
  if (successor) {
    scrollBy(0, topOf(successor) - top);
  }
}

async function draw(choice: Choice, signal: AbortSignal): Promise<void> {
  const pause = async (): Promise<void> => {
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
  };
  const { result, sweep } = await loaded;
  await pause();
  const every = counted(result.points.length, 'design point');
  if ([...choice.levels, choice.overlaid].every((index) => index === undefined)) {
    return show(overview, `Showing the overview of all ${every}.`);
  }
  const report = chosenReport(result, sweep, choice);
  if (!report) {
    return show([], 'The run has not come to a design point with these values.');
  }
  const template = document.createElement('template');
  template.innerHTML = answerHtml(report.answer) + (await sectionsHtml(report.sections, pause));
  await pause();
  const overlaid = choice.overlaid !== undefined && `with ${sweep.axes[choice.overlaid].title} overlaid`;
  show([template.content], `Showing ${joinLabels(`${report.points} of ${every}`, report.label, overlaid)}.`);
}

let drawing = new AbortController();

function redraw(event?: Event): void {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  status.textContent = 'Drawing…';
  draw(readChoice(event?.target), signal).catch((error) => {
    if (!signal.aborted) {
      show([], `These design points could not be drawn: ${error}`);
    }
  });
}

form.addEventListener('change', redraw);
redraw();
