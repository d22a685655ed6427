import { KNOWN_NAMES } from './names.js';

// An automaton over the known names. One look-up a byte finds a name's end, folds its case and identifies it.

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz123456-:';

/** The symbol of a byte that ends a name. */
export const NAME_END = 0;
/** The symbol of a byte that no known name has. */
const STRANGE = 1;
const ROW = 2 + ALPHABET.length;

/** A state is the offset of its row. Row 0 is the dead end that every unknown name falls into. */
export const START_STATE = ROW;

function symbols(enders: string): Uint8Array {
  const table = new Uint8Array(256).fill(STRANGE);
  for (let index = 0; index < ALPHABET.length; index++) {
    table[ALPHABET.charCodeAt(index)] = 2 + index;
    table[ALPHABET.toUpperCase().charCodeAt(index)] = 2 + index;
  }
  for (const ender of enders) table[ender.charCodeAt(0)] = NAME_END;
  return table;
}

export const TAG_SYMBOLS = symbols('\t\n\f\r />');
export const ATTRIBUTE_SYMBOLS = symbols('\t\n\f\r />=');

/** `TRIE[state + symbol]` is the next state. For NAME_END it is the id of the name read, or 0 if that is unknown. */
export const TRIE = buildTrie();

function buildTrie(): Uint16Array {
  const trie = new Uint16Array(ROW * (2 + KNOWN_NAMES.join('').length));
  let lastState = START_STATE;
  KNOWN_NAMES.forEach((name, id) => {
    let state = START_STATE;
    for (let at = 0; at < name.length; at++) {
      const edge = state + TAG_SYMBOLS[name.charCodeAt(at)];
      if (trie[edge] === 0) {
        lastState += ROW;
        trie[edge] = lastState;
      }
      state = trie[edge];
    }
    trie[state + NAME_END] = id;
  });
  return trie;
}
