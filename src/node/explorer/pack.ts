import { basename, dirname } from 'node:path';
import { createParcelReader, type Parcel } from '../../browser/explorer/parcel.ts';
import { InputError } from '../../errors/input-error.ts';
import { fileSource } from '../../errors/source.ts';
import { attempt } from '../../formats/nonmem/run.ts';
import { sourceText } from '../../formats/text.ts';
import { languageOf } from '../../languages/languages.ts';
import { readDesign } from '../../scenario/design.ts';
import type { Mapping } from '../../scenario/document/written.ts';
import { parseYaml } from '../../scenario/document/yaml.ts';
import type { Candidate } from '../../scenario/explore/candidates.ts';
import { type Control, startingValues } from '../../scenario/explore/control.ts';
import { exploredOf, planControls, runControls } from '../../scenario/explore/controls.ts';
import { scenarioAt } from '../../scenario/explore/edit.ts';
import { narrowed } from '../../scenario/explore/sliders.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { DISK } from '../disk.ts';
import { PathHider } from './paths.ts';
import { Survey } from './survey.ts';

export interface Packed {
  readonly parcel: Parcel;
  readonly scenario: Scenario;
  /** The absolute paths of the files whose rows are in the parcel. */
  readonly data: readonly string[];
  readonly notes: readonly string[];
}

/** The scenario's text with one control moved. */
type Moved = (control: number, value: string) => string;

function movedIn(text: string, controls: readonly Control[]): Moved {
  return (control, value) => scenarioAt(text, controls, startingValues(controls).with(control, value));
}

/**
 * Tries each guessed range on the scenario itself, which alone knows that a variable is a size or a probability. `read`
 * is the page's own, since on the disk a guess for `site$k.csv` would bring in files that the author never named.
 */
function fitted(candidates: readonly Candidate[], text: string, read: (text: string) => Scenario): Control[] {
  const moved = movedIn(text, candidates);
  return candidates.map(({ offered: _, otherwise, mayBeWhole, ...control }, index) => {
    const { input } = control;
    if (input.kind !== 'slider') {
      return control;
    }
    const accepts = (value: number): boolean => !(attempt(() => read(moved(index, `${value}`))) instanceof InputError);
    if (otherwise) {
      return { ...control, input: narrowed(input, Number(control.start), accepts) ?? otherwise };
    }
    const isWhole = mayBeWhole && input.by < 1 && !accepts(input.min + input.by) && accepts(input.min + 1);
    return isWhole ? { ...control, input: { ...input, by: 1 } } : control;
  });
}

/** Reads the files that each choice needs, and says which choices the scenario refuses. */
function surveyChoices(controls: readonly Control[], text: string, survey: Survey): string[] {
  const moved = movedIn(text, controls);
  return controls.flatMap(({ name, input }, index) =>
    (input.kind === 'choices' ? input.choices : []).flatMap(({ label, value }) => {
      const fault = attempt(() => survey.load(moved(index, value)));
      return fault instanceof InputError ? `With ${name} = ${label}, the page will say: ${fault.message}` : [];
    }),
  );
}

const modelIn = (text: string): string => languageOf(text)?.modelPart?.(text) ?? text;

function filesInPage(survey: Survey, hider: PathHider): Record<string, string> {
  const files = new Map<string, string>();
  for (const [path, bytes] of survey.files) {
    // The page's files have no folder above the scenario's.
    const name = hider.inPage(path).replace(/^(?:\.\.\/)+/, '');
    if (files.has(name)) {
      throw new InputError(`two of the scenario's files would be ${name} in the page; rename one of them`);
    }
    const contents = survey.data.has(path) ? bytes : hider.hide(modelIn(sourceText(bytes)), name);
    files.set(name, Buffer.from(contents).toString('base64'));
  }
  return Object.fromEntries(files);
}

function withoutPaths(control: Candidate, hide: (text: string) => string): Candidate {
  const { label, heading, start, input } = control;
  const hidden =
    input.kind === 'choices'
      ? { ...input, choices: input.choices.map((choice) => ({ label: hide(choice.label), value: hide(choice.value) })) }
      : input;
  return { ...control, label: hide(label), heading: hide(heading), start: hide(start), input: hidden };
}

/** A text box could not lead to any other file, since the page holds only those that are read. */
function namesFile({ input, start }: Control, survey: Survey, folder: string): boolean {
  const path = DISK.resolve(folder, start.replace(/^"|"$/g, ''));
  return input.kind === 'text' && [...survey.read].some((read) => read === path || dirname(read) === path);
}

/** Gathers all that a page needs to run the scenario in `file`, whose text is `text`. */
export function packScenario(file: string, text: string, withData: boolean): Packed {
  const survey = new Survey(file);
  const checkData = (): void => (withData ? undefined : survey.refuseData());
  const written = survey.load(text);
  checkData();
  const root = parseYaml(fileSource(file, text)) as Mapping;
  const candidates = planControls({
    ...exploredOf(root, readDesign(root, {}), written.plan(written.points[0]), written.search),
    labels: written.labels,
  });
  const folder = DISK.resolve(file, '..');
  const own = candidates.filter((control) => !namesFile(control, survey, folder));
  const start = (from: string, at: readonly Control[]): string => scenarioAt(from, at, startingValues(at));
  survey.load(start(text, own));
  const refused = surveyChoices(own, text, survey);
  checkData();

  const hider = new PathHider(folder);
  for (const path of survey.absolute) {
    hider.noteAbsolute(path);
  }
  const hide = (shown: string): string => hider.hide(shown);
  const shown = own.map((control) => withoutPaths(control, hide));
  const contents = {
    file: basename(file),
    text: hide(text),
    files: filesInPage(survey, hider),
    estimates: survey.estimates(hide),
  };
  const read = createParcelReader(contents);
  const scenario = attempt(() => read(start(contents.text, shown)));
  if (scenario instanceof InputError) {
    const advice = "a page holds none of your folders, so write this path from the scenario's own folder";
    throw new InputError(`${scenario.reason}; ${advice}`, scenario.place);
  }
  const renamed = hider
    .renamed()
    .map(([from, name]) => `The page calls ${from} '${name}'. A scenario saved from it needs that folder beside it.`);
  return {
    parcel: { ...contents, controls: [...fitted(shown, contents.text, read), ...runControls(written)] },
    scenario,
    data: [...survey.data.keys()],
    notes: [...written.notes, ...refused, ...renamed],
  };
}
