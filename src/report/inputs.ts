import { Document, isPair, isScalar, visit } from 'yaml';
import type { Result } from '../result/result.ts';
import { type Listing, paragraph, type Section } from './document.ts';
import { counted } from './format.ts';
import { tableOf, textColumn } from './table.ts';

const LISTING_LETTERS = 20_000;
const FLOW_LETTERS = 80;
const MOST_LISTINGS = 8;

export function aboutLine(result: Result): string {
  const made = `trialsim ${result.version}`;
  if (result.command === 'fit') {
    return `One trial, analysed by ${made}`;
  }
  const { points, replicates, partial, seed } = result;
  const each = points.length > 1 ? ` at each of ${counted(points.length, 'design point')}` : '';
  const searched = points.some(({ search }) => search.length > 0) ? 'up to ' : '';
  const size = partial ? 'Partial run' : `${searched}${counted(replicates, 'replicate')}${each}`;
  return `${size} · seed ${seed} · ${made}`;
}

function listing(title: string, text: string): Listing {
  const cut = text.length > LISTING_LETTERS ? `${text.slice(0, LISTING_LETTERS)}\n… result.json has the rest.` : text;
  return { kind: 'listing', title, text: cut.trimEnd() };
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
  const replicates = result.command === 'run' ? ['--replicates', `${result.replicates}`] : [];
  const pinned = Object.entries(result.inputs.set).flatMap(([name, value]) => ['--set', `${name}=${value}`]);
  const words = [result.command, `${result.name}.yaml`, '--seed', `${result.seed}`, ...replicates, ...pinned];
  return `trialsim ${words.map(shellWord).join(' ')}`;
}

export function inputsSection(result: Result): Section {
  const { scenario, files, digest } = result.inputs;
  const models = files.flatMap(({ name, text }) => (text ? listing(name, text) : []));
  return {
    heading: 'Inputs',
    blocks: [
      paragraph(
        `trialsim ${result.version} gives this result again from these inputs, whose hash is ${digest.slice(0, 16)}.`,
      ),
      listing('', commandOf(result)),
      listing('Scenario', scenarioText(scenario)),
      ...tableOf(files, [textColumn('File', ({ name }) => name), textColumn('SHA-256', ({ sha256 }) => sha256)], {
        file: 'result.json',
      }),
      ...models.slice(0, MOST_LISTINGS),
    ],
  };
}
