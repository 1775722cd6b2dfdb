/** The keys and list positions that lead to a value of the scenario. */
export type KeyPath = readonly (string | number)[];

export interface Slider {
  readonly kind: 'slider';
  readonly min: number;
  readonly max: number;
  readonly by: number;
}

export interface Choices {
  readonly kind: 'choices';
  readonly choices: readonly { readonly label: string; readonly value: string }[];
}

/** Something that a reader of the explorer can change. Its values are YAML, on one line. */
export interface Control {
  readonly name: string;
  readonly label: string;
  readonly heading: string;
  readonly note?: string;
  readonly path: KeyPath;
  readonly start: string;
  readonly input: Slider | Choices | { readonly kind: 'text' };
}

/** The values of the controls, in their order. */
export type ControlValues = readonly string[];

export const startingValues = (controls: readonly Control[]): string[] => controls.map(({ start }) => start);
