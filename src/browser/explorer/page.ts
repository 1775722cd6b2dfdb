import { counted, formatCount, listOf } from '../../report/format.ts';
import { answerHtml } from '../../report/html/blocks.ts';
import { labelled } from '../../report/labelled.ts';
import { runAnswer } from '../../report/run/answer.ts';
import type { RunResult } from '../../result/result.ts';
import { failuresOf } from '../../run/failure.ts';
import { VERSION } from '../../run/version.ts';
import { type ControlValues, startingValues } from '../../scenario/explore/control.ts';
import { scenarioAt } from '../../scenario/explore/edit.ts';
import { enhanceCharts } from '../report/charts.ts';
import { ControlPanel, shownValue } from './control-panel.ts';
import { button, download, make } from './dom.ts';
import { figureTables } from './figure-table.ts';
import { keyFigures } from './key-figures.ts';
import type { Parcel } from './parcel.ts';
import type { Planned } from './planning.ts';
import { Session, type SessionListener } from './session.ts';

/** The controls at one setting, and all that is known of it so far. */
interface State {
  readonly values: ControlValues;
  readonly planned: Planned;
  result?: RunResult;
}

const TYPICAL = 'A subject with average characteristics, who stays in the trial and is measured without error.';
const INTERVALS = 'Under each number is its 95% Monte Carlo interval, which narrows as more trials are simulated.';

/** `data-state` on the body is `working`, `done` or `fault`. The class `stale` greys what is of earlier values. */
class Page implements SessionListener {
  private readonly session: Session;
  private readonly panel: ControlPanel;
  private now: State | undefined;
  private pinned: State | undefined;

  private readonly status = make('span', { id: 'status' });
  private readonly progress = make('progress', { 'aria-label': 'Simulated trials' });
  private readonly fault = make('p', { id: 'fault', class: 'caution', role: 'alert', hidden: '' });
  private readonly answer = make('div', { id: 'answer', 'aria-live': 'polite' });
  private readonly comparison = make('p', { id: 'pinned', class: 'pinned', hidden: '' });
  private readonly pinText = make('span');
  private readonly figures = make('div', { id: 'figures' });
  private readonly curveNote = make('p', { class: 'note' });
  private readonly curveGrid = make('div', { class: 'curves' });
  private readonly curves = make(
    'section',
    { id: 'curves' },
    make('h2', {}, 'The typical subject'),
    this.curveNote,
    this.curveGrid,
  );
  private readonly details = make('div', { id: 'details' });
  private readonly pinButton = button('Pin to compare', () => this.pinWhenPlanned());
  private isPinWanted = false;

  constructor(
    script: string,
    private readonly parcel: Parcel,
  ) {
    this.session = new Session(script, parcel, this);
    this.panel = new ControlPanel(parcel.controls, (values) => this.change(values));
    const reset = button('Reset', () => this.panel.set(startingValues(parcel.controls)));
    const save = button('Save scenario', () => this.save());
    const actions = make('div', { class: 'actions' }, this.pinButton, reset, save);
    const results = make(
      'main',
      {},
      make('div', { class: 'progress' }, this.progress, this.status),
      this.fault,
      this.comparison,
      make('div', { class: 'overview' }, make('div', { id: 'rates' }, this.figures, this.answer), this.curves),
      this.details,
      make('p', { class: 'about' }, `All results are simulated, by trialsim ${VERSION}.`),
    );
    const aside = make('aside', { 'aria-label': 'Controls' }, actions, this.panel.element);
    document.getElementById('waiting')?.replaceWith(make('div', { class: 'explorer' }, aside, results));
    this.change(this.panel.values);
  }

  private change(values: ControlValues): void {
    this.session.change(values);
    document.body.dataset.state = 'working';
    this.status.textContent = 'Simulating…';
    this.progress.value = 0;
    // Sentences that change twice a second would drown a screen reader, so it hears only the last.
    this.answer.ariaBusy = 'true';
    for (const part of [this.answer, this.figures, this.details]) {
      part.classList.add('stale');
    }
  }

  onPlanned(planned: Planned, values: ControlValues): void {
    this.now = { values, planned };
    this.fault.hidden = true;
    this.pinButton.disabled = false;
    this.curveNote.textContent = planned.typical.fault ?? TYPICAL;
    this.describePin();
    if (this.isPinWanted) {
      this.pinWhenPlanned();
    }
  }

  onCurves(html: string): void {
    this.curveGrid.innerHTML = html;
    this.curves.hidden = !html && !this.now?.planned.typical.fault;
    this.curves.classList.remove('stale');
  }

  onResult(unlabelled: RunResult, planned: Planned): void {
    const result = labelled(unlabelled);
    for (const state of [this.now, this.pinned]) {
      if (state?.planned.text === planned.text && result.replicates > (state.result?.replicates ?? 0)) {
        state.result = result;
      }
    }
    if (planned.text !== this.now?.planned.text) {
      this.drawFigures();
      this.describePin();
      return;
    }
    const wanted = planned.study.scenario.replicates;
    const isDone = result.replicates === wanted;
    const { sentences, cautions } = runAnswer(result);
    // Of a few replicates, cautions would come and go by chance.
    this.answer.innerHTML = answerHtml({ sentences, cautions: isDone ? [...failuresOf(result), ...cautions] : [] });
    this.answer.ariaBusy = `${!isDone}`;
    this.progress.value = result.replicates / wanted;
    this.status.textContent = `${isDone ? '' : `${formatCount(result.replicates)} of `}${counted(wanted, 'simulated trial')}`;
    this.drawFigures();
    this.describePin();
    this.answer.classList.remove('stale');
    this.figures.classList.remove('stale');
    document.body.dataset.state = isDone ? 'done' : 'working';
  }

  onDetails(html: string): void {
    this.details.innerHTML = html;
    this.details.classList.remove('stale');
  }

  onFault({ message }: Error): void {
    document.body.dataset.state = 'fault';
    this.fault.textContent = message;
    this.fault.hidden = false;
    this.fault.scrollIntoView({ block: 'nearest' });
    this.status.textContent = 'These values cannot be simulated.';
    this.pinButton.disabled = true;
    this.isPinWanted = false;
    this.curves.classList.toggle('stale', this.now?.values !== this.panel.values);
  }

  private save(): void {
    const { file, text, controls } = this.parcel;
    download(file.replace(/(?:\.ya?ml)?$/i, '-changed.yaml'), scenarioAt(text, controls, this.panel.values));
  }

  /** The click that pins may also be what ends the typing of a value, which is then not planned yet. */
  private pinWhenPlanned(): void {
    this.isPinWanted = this.now?.values !== this.panel.values;
    if (!this.isPinWanted) {
      this.pin(this.now);
    }
  }

  private pin(state: State | undefined): void {
    this.pinned = state;
    this.describePin();
    this.drawFigures();
    if (this.now) {
      this.session.pin(this.now.planned, state?.planned);
    }
  }

  private describePin(): void {
    const { now, pinned } = this;
    this.comparison.hidden = !pinned;
    if (!now || !pinned) {
      return;
    }
    const changes = this.parcel.controls.flatMap((control, at) => {
      const [from, to] = [pinned, now].map(({ values }) => shownValue(control, values[at]));
      return pinned.values[at] === now.values[at] ? [] : `${control.label} from ${from} to ${to}`;
    });
    const trials = pinned.result?.replicates ?? 0;
    const unfinished =
      changes.length > 0 && trials < pinned.planned.study.scenario.replicates
        ? ` The pinned state has ${counted(trials, 'simulated trial')} so far.`
        : '';
    this.pinText.textContent =
      changes.length > 0
        ? `Changed since the pin: ${listOf(changes, 12)}.${unfinished}`
        : 'Pinned. Move a control to compare.';
    if (!this.comparison.hasChildNodes()) {
      const back = button('Go back to it', () => this.pinned && this.panel.set(this.pinned.values));
      const unpin = button('Unpin', () => {
        this.pin(undefined);
        this.pinButton.focus();
      });
      this.comparison.append(this.pinText, back, unpin);
    }
  }

  private drawFigures(): void {
    const [now, pinned] = [this.now, this.pinned].map((state) => state?.result && keyFigures(state.result));
    if (now) {
      const note = now.length > 0 ? [make('p', { class: 'note' }, INTERVALS)] : [];
      this.figures.replaceChildren(...figureTables(now, pinned), ...note);
    }
  }
}

/** `script` is the address of the running script, from which workers start. */
export function startPage(script: string): void {
  enhanceCharts();
  new Page(script, JSON.parse(document.getElementById('parcel')?.textContent ?? ''));
}
