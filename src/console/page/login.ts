// Logs in again without leaving the page, so that neither a draft nor the view is lost.
import { h, update } from './dom.js';
import { t } from './words.js';

let asking: Promise<boolean> | undefined;

/** Whether the reader did log in. Requests that are refused meanwhile share the one question. */
export function askToLogIn(): Promise<boolean> {
  asking ??= new Promise<boolean>(ask).finally(() => {
    asking = undefined;
  });
  return asking;
}

function ask(answer: (loggedIn: boolean) => void): void {
  const token = h('input', { type: 'password', autocomplete: 'current-password', required: true });
  const refusal = h('p', { class: 'bad', role: 'alert' });
  const onsubmit = async (): Promise<void> => {
    const body = new URLSearchParams({ token: token.value });
    const response = await fetch('/login', { method: 'POST', body }).catch(() => undefined);
    if (!response?.ok) return update(refusal, t(response ? 'That is not the token.' : 'The server does not answer.'));
    answer(true);
    dialog.close();
  };
  const onclose = (): void => {
    answer(false);
    dialog.remove();
  };
  const dialog = h(
    'dialog',
    { class: 'card login', 'aria-labelledby': 'login-title', onclose },
    h(
      'form',
      { onsubmit },
      h('h2', { id: 'login-title' }, t('Your session has ended. Log in again.')),
      h('label', {}, t('Token'), token),
      refusal,
      h('button', { class: 'primary' }, t('Log in')),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
