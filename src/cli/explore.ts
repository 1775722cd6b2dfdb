import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, parse } from 'node:path';
import { InputError } from '../errors/input-error.ts';
import { LIMITS } from '../errors/limits.ts';
import { readLimited, shownPath } from '../formats/file-system.ts';
import { isProjectFile } from '../formats/monolix/project.ts';
import { isStreamFile } from '../formats/nonmem/run.ts';
import { sourceText } from '../formats/text.ts';
import { DISK } from '../node/disk.ts';
import { packScenario } from '../node/explorer/pack.ts';
import { explorerPage, isExplorerPage } from '../node/explorer/page.ts';
import { replaceFile } from '../node/store/draft.ts';
import { counted, print, say } from './messages.ts';
import { findFile, isRFile } from './open-scenario.ts';

interface ExploreArguments {
  readonly out?: string;
  readonly withData?: boolean;
}

function refuse(reason: string): never {
  throw new InputError(reason);
}

/** Only an earlier page is replaced, and so never an input, by whatever name or link it is reached. */
function checkFree(out: string): void {
  if (!existsSync(out)) {
    return;
  }
  if (!statSync(out).isFile()) {
    refuse(`${out} is not a file; --out names the page, as in --out trial.html`);
  }
  if (!isExplorerPage(readFileSync(out))) {
    refuse(`${out} is there already, and is no page of 'trialsim explore'; choose another name with --out`);
  }
}

export function exploreCommand(written: string, { out, withData = false }: ExploreArguments): void {
  const file = findFile(written);
  if (isRFile(file) || isProjectFile(file) || isStreamFile(DISK.resolve(file), { fileSystem: DISK })) {
    refuse(`${file} is a model; 'explore' needs a scenario that names it as its 'model'`);
  }
  const page = out || `${parse(file).name}.html`;
  checkFree(page);
  const text = sourceText(readLimited(DISK, DISK.resolve(file), LIMITS.textBytes, { fail: refuse }));
  const { parcel, scenario, data, notes } = packScenario(file, text, withData);
  const html = explorerPage(parcel, scenario);
  mkdirSync(dirname(page), { recursive: true });
  replaceFile(dirname(page), page, html);
  for (const note of [...notes, ...data.map((path) => `The page holds all of ${shownPath(DISK, path)}.`)]) {
    say(note);
  }
  const size = `${(Buffer.byteLength(html) / 1e6).toFixed(1)} MB`;
  print(
    `Wrote ${page} (${size}, ${counted(parcel.controls.length, 'control')}). It opens in a browser, with no network.`,
  );
}
