import manifest from '../../package.json' with { type: 'json' };

/** A hash of the source, which the build fills in. Source that is run as it stands has none. */
declare const ENGINE_BUILD: string | undefined;

export const VERSION: string = manifest.version;

export const BUILD: string = typeof ENGINE_BUILD === 'string' ? ENGINE_BUILD : VERSION;
