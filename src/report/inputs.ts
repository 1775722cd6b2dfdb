import { Document, isPair, isScalar, visit } from 'yaml';
import type { Result } from '../result/result.ts';
import { asTyped } from '../scenario/design.ts';
import { type Listing, paragraph, type Section } from './document.ts';
import { counted } from './format.ts';
import { tableOf, textColumn } from './table.ts';

const FLOW_LETTERS = 80;

export function aboutLine(result: Result): string {
  const made = `trialsim ${result.version}`;
  if (result.command === 'fit') {
    return `Data analysed by ${made}`;
  }
  const { points, replicates, partial, seed } = result;
  const each = points.length > 1 ? ` at each of ${counted(points.length, 'design point')}` : '';
  const searched = points.some(({ search }) => search.length > 0) ? 'up to ' : '';
  const size = partial ? 'Partial run' : `${searched}${counted(replicates, 'replicate')}${each}`;
  return `${size} · seed ${seed} · ${made}`;
}

function listing(title: string, text: string): Listing {
  return { kind: 'listing', title, text: text.trimEnd() };
}

/** Short lists and maps of plain values take one line each, as people write them. */
function scenarioText(scenario: unknown): string {
  const document = new Document(scenario ?? null, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node) {
      const plain = node.items.every((item) => isScalar(isPair(item) ? item.value : item));
      const text = plain ? JSON.stringify(node) : '';
      node.flow = plain && text.length <= FLOW_LETTERS && !text.includes('\\n');
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function shellWord(text: string): string {
  return /^[\w.,=+/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function commandOf(result: Result): string {
  const own =
    result.command === 'run' ? ['--replicates', `${result.replicates}`] : result.evaluated ? ['--evaluate'] : [];
  const pinned = Object.entries(asTyped(result.inputs.set)).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  const words = [result.command, `${result.name}.yaml`, '--seed', `${result.seed}`, ...own, ...pinned];
  return `trialsim ${words.map(shellWord).join(' ')}`;
}

export function inputsSection(result: Result): Section {
  const { scenario, text: written, files, digest } = result.inputs;
  const models = files.flatMap(({ name, text }) => (text ? listing(name, text) : []));
  return {
    heading: 'Inputs',
    blocks: [
      paragraph(
        `trialsim ${result.version} gives this result again from these inputs, whose hash is ${digest.slice(0, 16)}.`,
      ),
      listing('', commandOf(result)),
      written ? listing('The scenario, as it was written', written) : listing('The scenario', scenarioText(scenario)),
      ...tableOf(
        files,
        [textColumn('File', ({ name }) => name), textColumn('SHA-256 of its contents', ({ sha256 }) => sha256)],
        {
          title: 'Files that the scenario reads',
        },
      ),
      ...models,
    ],
  };
}
