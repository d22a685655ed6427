// The controls that forms and toolbars are made of.
import { type Attributes, type Child, h } from '../dom.js';
import { type Phrase, t } from '../words.js';
import { type IconName, icon } from './icons.js';
import { note } from './layout.js';

export type SelectOption = readonly [value: string | number, label: string];

export function field(label: string, control: HTMLElement, hint?: string): Child {
  return h('div', { class: 'field' }, h('label', {}, h('span', {}, label), control), hint && note(hint));
}

export function textBox(name: string | undefined, value?: string, placeholder?: string): HTMLInputElement {
  return h('input', { name, value, placeholder, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
}

export function select(attributes: Attributes, options: SelectOption[], chosen?: SelectOption[0]): HTMLSelectElement {
  const items = options.map(([value, label]) => h('option', { value, selected: value === chosen }, label));
  return h('select', attributes, items);
}

/** The options for a table of phrases, whose keys are the values. */
export const optionsOf = (phrases: Record<string, Phrase>): SelectOption[] =>
  Object.entries(phrases).map(([value, label]) => [value, t(label)]);

export function checkbox(label: string, checked: boolean, onchange: () => void, disabled = false): Child {
  const box = h('input', { type: 'checkbox', checked, disabled, onchange });
  return h('label', { class: 'check', 'data-key': label }, box, label);
}

/** One that is not `enabled` keeps the focus, which `disabled` would take from it. */
export function iconButton(label: Phrase, shape: IconName, work?: () => void, enabled = true): HTMLButtonElement {
  const attributes = { title: t(label), 'aria-label': t(label), 'aria-disabled': String(!enabled) };
  return h('button', { class: 'quiet', ...attributes, onclick: enabled ? work : undefined }, icon(shape));
}
