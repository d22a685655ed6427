// The forms for a new keyword query and a new channel.
import { type Child, h, typedIn } from '../dom.js';
import { field, optionsOf, type SelectOption, select, textBox } from '../parts/inputs.js';
import { t } from '../words.js';

export const typed = (form: HTMLFormElement, name: string): string => String(new FormData(form).get(name) ?? '').trim();

function needed(name: string, placeholder?: string, type = 'text'): HTMLInputElement {
  return Object.assign(textBox(name, undefined, placeholder), { required: true, type });
}

export function queryFields(): Child {
  return h(
    'div',
    { class: 'fields' },
    field(
      t('Words'),
      needed('query', t('bridge (closed OR shut) -game')),
      t('All must be there. Use OR, a minus sign, brackets and "quoted phrases".'),
    ),
    field(t('Name'), textBox('label'), t('Optional. Rows that match are tagged with it.')),
  );
}

export function channelFields(isMail: boolean, queries: string[], onKind: (isMail: boolean) => void): Child {
  const onchange = (event: Event): void => onKind(typedIn(event) === 'mail');
  const kind = select(
    { onchange },
    optionsOf({ webhook: 'Chat or webhook', mail: 'Mail' }),
    isMail ? 'mail' : 'webhook',
  );
  const own = isMail
    ? [
        field(t('To'), needed('mail', 'me@example.org')),
        field(t('Mail server'), needed('server', 'smtp.example.org:465')),
        field(t('User'), needed('user')),
        field(
          t('Password'),
          Object.assign(needed('password', undefined, 'password'), { autocomplete: 'new-password' }),
        ),
      ]
    : [
        field(
          t('Webhook URL'),
          needed('webhook', 'https://'),
          t('Slack, Feishu, DingTalk, WeCom, or any that takes JSON.'),
        ),
        field(t('Signing secret'), textBox('secret'), t('Only for a Feishu or DingTalk bot that has one.')),
      ];
  const wanted: SelectOption[] = [['', t('All keywords')], ...queries.map((name): SelectOption => [name, name])];
  const digests = optionsOf({ '': 'At once', true: 'One message a run', '1d': 'One message a day' });
  return [
    h('div', { class: 'fields' }, field(t('Kind of channel'), kind)),
    h('div', { class: 'fields', 'data-key': String(isMail) }, own),
    h(
      'div',
      { class: 'fields' },
      field(t('How often'), select({ name: 'digest' }, digests)),
      queries.length > 0 && field(t('Hears of'), select({ name: 'queries' }, wanted)),
    ),
  ];
}

/** As a task spells it. */
export function channelOf(form: HTMLFormElement): object {
  const given = (name: string): string | undefined => typed(form, name) || undefined;
  const [, scheme = 'smtp://', server] = /^(smtps?:\/\/)?(.*)/.exec(typed(form, 'server')) ?? [];
  const query = given('queries');
  return {
    webhook: given('webhook'),
    secret: given('secret'),
    mail: given('mail'),
    smtp: server ? `${scheme}${encodeURIComponent(typed(form, 'user'))}@${server}` : undefined,
    password: new FormData(form).get('password') ?? undefined,
    queries: query && [query],
    digest: given('digest') === 'true' || given('digest'),
  };
}
