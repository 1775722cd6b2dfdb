/** The part of saxen that is used. The package has no types of its own. */
declare module 'saxen' {
  type Decode = (text: string) => string;

  export class Parser {
    on(event: 'openTag', handle: (tag: string, attributes: () => Record<string, string>, decode: Decode) => void): this;
    on(event: 'closeTag' | 'cdata', handle: (value: string) => void): this;
    on(event: 'text', handle: (value: string, decode: Decode) => void): this;
    on(event: 'error', handle: (error: Error) => void): this;
    write(xml: string): this;
    end(): void;
  }
}
