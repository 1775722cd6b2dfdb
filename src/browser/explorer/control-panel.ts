import { groupBy } from '../../numerics/group-by.ts';
import { formatNumber } from '../../report/format.ts';
import { type Control, type ControlValues, startingValues } from '../../scenario/explore/control.ts';
import { make } from './dom.ts';

/** Headings are open from the start until so many controls show. */
const OPEN_CONTROLS = 14;
const LONGEST_NUMBER = 8;

/** A value as a reader sees it. An estimate that was read from a file has more digits than its box. */
export function shownValue({ input }: Control, value: string): string {
  if (input.kind === 'choices') {
    return input.choices.find((choice) => choice.value === value)?.label ?? value;
  }
  const isLong = input.kind === 'slider' && value.length > LONGEST_NUMBER && Number.isFinite(Number(value));
  return isLong ? formatNumber(Number(value), 4) : value;
}

interface Field {
  readonly element: HTMLElement;
  show(value: string): void;
}

function createField(control: Control, id: string, onInput: (value: string) => void): Field {
  const { name, label, note, input, start } = control;
  const box =
    input.kind === 'choices'
      ? make('select', { id }, ...input.choices.map(({ label, value }) => make('option', { value }, label)))
      : make('input', { id, type: 'text', autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
  const slider =
    input.kind === 'slider'
      ? make('input', { type: 'range', min: input.min, max: input.max, step: input.by, 'aria-label': label })
      : undefined;
  const isWide = input.kind === 'choices' || (input.kind === 'text' && start.length > LONGEST_NUMBER);
  const element = make(
    'div',
    { class: isWide ? 'control broad' : 'control', 'data-name': name },
    make('label', { for: id, title: name }, label),
    box,
    slider,
    note && make('p', { class: 'note' }, note),
  );
  const show = (value: string): void => {
    box.value = input.kind === 'choices' || value !== start ? value : shownValue(control, value);
    if (slider && Number.isFinite(Number(value))) {
      slider.value = value;
    }
    element.classList.toggle('changed', value !== start);
  };
  const take = (value: string): void => {
    show(value);
    onInput(value);
  };
  slider?.addEventListener('input', () => take(slider.value));
  // A number that is half typed is no fault, so a box counts when it is left, or on Enter.
  box.addEventListener('change', () => take(box.value.trim() || start));
  show(start);
  return { element, show };
}

export class ControlPanel {
  readonly element: HTMLElement;
  private readonly fields: readonly Field[];
  private current: ControlValues;

  constructor(
    controls: readonly Control[],
    private readonly onChange: (values: ControlValues) => void,
  ) {
    this.current = startingValues(controls);
    this.fields = controls.map((control, index) =>
      createField(control, `control-${index}`, (value) => {
        this.current = this.current.with(index, value);
        onChange(this.current);
      }),
    );
    let shown = 0;
    const sections = Array.from(
      groupBy([...controls.keys()], (index) => controls[index].heading),
      ([heading, own]) => {
        const section = make('details', {}, make('summary', {}, heading), ...own.map((at) => this.fields[at].element));
        section.open = shown < OPEN_CONTROLS;
        shown += own.length;
        return section;
      },
    );
    this.element = make('div', { class: 'controls' }, ...sections);
  }

  get values(): ControlValues {
    return this.current;
  }

  set(values: ControlValues): void {
    this.current = values;
    for (const [index, field] of this.fields.entries()) {
      field.show(values[index]);
    }
    this.onChange(values);
  }
}
