// An automaton over the known names. One look-up a byte finds a name's end, folds its case and identifies it.
import { KNOWN } from '../known-names.js';
import { isSpace } from './page.js';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz123456-:';

/** The symbol of a byte that ends a name. */
export const NAME_END = 0;
/** The symbol of a byte that no known name has. */
const STRANGE = 1;
const ROW = 36;

/** A state is the offset of its row. Row 0 is the dead end that every unknown name falls into. */
export const START_STATE = ROW;
/** The size of a table by known name. */
export const MAX_KNOWN = 256;

export const TAG_SYMBOLS = changetype<StaticArray<u8>>(memory.data(256));
export const ATTRIBUTE_SYMBOLS = changetype<StaticArray<u8>>(memory.data(256));
const TRIE = changetype<StaticArray<u16>>(memory.data(2 << 16, 2));

export let knownCount: i32 = 1;
const NAMES = new StaticArray<string>(MAX_KNOWN);

fillSymbols(TAG_SYMBOLS, '\t\n\f\r />');
fillSymbols(ATTRIBUTE_SYMBOLS, '\t\n\f\r />=');
fillTrie();

export function stateAfter(state: i32, symbol: i32): i32 {
  return TRIE[state + symbol];
}

/** The id of the name that leads to this state, or 0 if that is unknown. */
export function idAt(state: i32): i32 {
  return TRIE[state + NAME_END];
}

/** The ids of known names, which are given with blanks between them. For use at the start only. */
export function idsOf(names: string): i32[] {
  const ids: i32[] = [];
  let state = START_STATE;
  for (let at = 0; at <= names.length; at++) {
    if (at < names.length && !isSpace(names.charCodeAt(at))) {
      state = stateAfter(state, TAG_SYMBOLS[names.charCodeAt(at)]);
    } else if (state !== START_STATE) {
      if (idAt(state) === 0) unreachable();
      ids.push(idAt(state));
      state = START_STATE;
    }
  }
  return ids;
}

export function idOf(name: string): i32 {
  return idsOf(name)[0];
}

export function knownName(id: i32): string {
  return NAMES[id];
}

/** Sets these bits for each of the names, in a table by known name. */
export function markNames(table: StaticArray<i32>, names: string, bits: i32): void {
  const ids = idsOf(names);
  for (let index = 0; index < ids.length; index++) table[ids[index]] |= bits;
}

function fillSymbols(table: StaticArray<u8>, enders: string): void {
  for (let byte = 0; byte < 256; byte++) table[byte] = u8(STRANGE);
  for (let index = 0; index < ALPHABET.length; index++) {
    const byte = ALPHABET.charCodeAt(index);
    table[byte] = table[byte >= 0x61 ? byte - 0x20 : byte] = u8(2 + index);
  }
  for (let index = 0; index < enders.length; index++) table[enders.charCodeAt(index)] = u8(NAME_END);
}

function fillTrie(): void {
  let lastState = START_STATE;
  let nameStart = 0;
  let state = START_STATE;
  for (let at = 0; at <= KNOWN.length; at++) {
    const symbol: i32 = at < KNOWN.length ? TAG_SYMBOLS[KNOWN.charCodeAt(at)] : NAME_END;
    if (symbol !== NAME_END) {
      if (state === START_STATE) nameStart = at;
      if (TRIE[state + symbol] === 0) {
        lastState += ROW;
        TRIE[state + symbol] = u16(lastState);
      }
      state = TRIE[state + symbol];
    } else if (state !== START_STATE) {
      NAMES[knownCount] = KNOWN.substring(nameStart, at);
      TRIE[state + NAME_END] = u16(knownCount++);
      state = START_STATE;
    }
  }
  if (knownCount > MAX_KNOWN || lastState + ROW > i32(u16.MAX_VALUE)) unreachable();
}
