import { escapeHtml } from '../escape.ts';

/** An element that holds plain text, or nothing if the text is empty. */
export function element(tag: string, text: string, className?: string): string {
  return text && `<${tag}${className ? ` class="${className}"` : ''}>${escapeHtml(text)}</${tag}>`;
}
