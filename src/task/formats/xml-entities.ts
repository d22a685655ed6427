import type { Place } from '../../errors.js';
import { unreadable } from '../written.js';

const PREDEFINED = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }));
const MAX_EXPANDED = 1_000_000;
const MAX_DEPTH = 10;

const PROLOG_ITEM = /\s+|<\?[\s\S]*?\?>|<!--[\s\S]*?-->|<!DOCTYPE(?:[^"'[>]|"[^"]*"|'[^']*')*(?:\[[\s\S]*?\]\s*)?>/gy;
const DECLARATION = /<!--[\s\S]*?-->|<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)')\s*>/g;

/** The entities of one file. Only those declared with their text in the file itself exist, and they give only text. */
export class Entities {
  private readonly declared = new Map<string, string>();
  private expanded = 0;

  /** Notes the declarations, and gives `source` with all before its root element turned to blanks. */
  takeFromProlog(source: string): string {
    return source.replace(PROLOG_ITEM, (item) => {
      for (const [, name, double, single] of item.startsWith('<!DOCTYPE') ? item.matchAll(DECLARATION) : []) {
        if (name) this.declared.set(name, double ?? single);
      }
      return item.replace(/[^\n]/g, ' ');
    });
  }

  expand(text: string, place: Place, depth = 0): string {
    return text.replace(/&(?:#(\d+);|#x([\da-fA-F]+);|([\w.:-]+);)?/g, (reference, decimal, hex, name) => {
      const fail = (message: string): never => {
        const line = place.line + (depth > 0 ? 0 : text.slice(0, text.indexOf(reference)).split('\n').length - 1);
        throw unreadable({ ...place, line }, `malformed XML: ${message}`);
      };
      if (reference === '&') return fail('write & as &amp;');
      if (name === undefined) {
        const code = decimal ? Number(decimal) : Number.parseInt(hex, 16);
        return code > 0 && code <= 0x10ffff
          ? String.fromCodePoint(code)
          : fail(`${reference} is no character; remove it`);
      }
      const predefined = PREDEFINED.get(name);
      if (predefined) return predefined;
      const value =
        this.declared.get(name) ?? fail('an entity is not declared with its text in this file; write & as &amp;');
      this.expanded += value.length + 1;
      if (depth >= MAX_DEPTH || this.expanded > MAX_EXPANDED) {
        fail(`entities expand to over ${MAX_EXPANDED} characters or ${MAX_DEPTH} levels; write the text out`);
      }
      return this.expand(value, place, depth + 1);
    });
  }
}
