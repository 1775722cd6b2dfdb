import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { noticesFor } from '../scripts/notices.mjs';
import { scratch } from './run/harness.ts';

const read = (file: string) => readFileSync(file, 'utf8');

describe('the licence notices in dist', () => {
  const sections = read('dist/THIRD-PARTY-LICENCES.md').split(/^## (?=.*\n\n~~~~\n)/m);
  const noticesOf = (name: string) =>
    sections.filter((section) => section.split('\n', 1)[0].split(', ').includes(name)).join('');
  const { dependencies } = JSON.parse(read('package.json'));
  const imported = readdirSync('src', { recursive: true })
    .filter((name) => name.endsWith('.ts') && !name.startsWith('browser'))
    .flatMap((name) => [
      ...read(join('src', name)).matchAll(/(?:^(?:import (?!type)|\} ).*?from |import\()'([@a-z][^']*)'/gm),
    ])
    .map(([, target]) => target.match(/^(?:@[^/]+\/)?[^/]+/)[0]);
  const bundled = [...new Set(imported)].filter((name) => !name.startsWith('node:') && !(name in dependencies));

  it('cover every package that the source imports, with its licence and NOTICE files whole', () => {
    expect(bundled).toEqual(expect.arrayContaining(['yaml', 'vega-view', '@stdlib/math-base-special-erfc']));
    for (const name of bundled) {
      expect(noticesOf(name), name).toMatch(/copyright/i);
      for (const file of readdirSync(join('node_modules', name)).filter((each) => /^(LICENSE|NOTICE)/i.test(each))) {
        expect(noticesOf(name), `${name}/${file}`).toContain(read(join('node_modules', name, file)).trim());
      }
    }
  });

  it('credit code that a package has borrowed or inlined', () => {
    expect(noticesOf('vega-expression')).toContain('Ariya Hidayat');
    expect(noticesOf('ml-array-rescale')).toMatch(/copyright/i);
  });

  it('leave to be installed only what is not bundled', () => {
    expect(Object.keys(dependencies).filter(noticesOf)).toEqual([]);
  });
});

describe('gathering notices', () => {
  function packageWith(source: string): string[] {
    const folder = join(scratch(), 'node_modules', 'small');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{"name": "small", "license": "MIT"}');
    writeFileSync(join(folder, 'index.js'), source);
    return [join(folder, 'index.js')];
  }

  it.each([
    '/*\nCopyright 2019 A. Author.\n\nPermission is granted.\n*/',
    '// Copyright 2010 B.\n//\n// Permission is granted.',
  ])('takes a licence from a source header', (header) =>
    expect(noticesFor(packageWith(`${header}\nexport {};\n`))).toContain(header),
  );

  it('fails for a package without one', () => {
    expect(() => noticesFor(packageWith('export {};\n'))).toThrow('small is bundled, but has no licence notice');
  });
});
