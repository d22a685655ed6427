// The page's entry: the bar at the top, and which view each address shows.
import { type Child, h, update } from './dom.js';
import { hasUnsavedWork, notFound, refresh, region, show, type View } from './live.js';
import { iconButton } from './parts/inputs.js';
import { prefer, preferred } from './preferences.js';
import { editorView } from './views/editor.js';
import { incidentsView } from './views/incidents.js';
import { jobView } from './views/job.js';
import { jobAlertsView } from './views/job-alerts.js';
import { jobChangesView, jobRowsView } from './views/job-data.js';
import { jobFailedView } from './views/job-failed.js';
import { jobRepairView } from './views/job-repair.js';
import { jobTaskView } from './views/job-task.js';
import { dependenciesView, jobsView } from './views/jobs.js';
import { manualView } from './views/manual.js';
import { monitorView, subjectView } from './views/monitor.js';
import { isMonitor } from './views/monitor-kinds.js';
import { overviewView } from './views/overview.js';
import { runView } from './views/run.js';
import { startView } from './views/start.js';
import { inChinese, LOCALE, t } from './words.js';

/** By what follows the job's name in the address. */
const JOB_VIEWS: Record<string, (job: string, ...rest: string[]) => View> = {
  '': jobView,
  failed: jobFailedView,
  edit: (job) => editorView(job),
  rows: jobRowsView,
  changes: jobChangesView,
  alerts: jobAlertsView,
  task: jobTaskView,
  repair: jobRepairView,
};

function viewAt([section, name, part, ...rest]: string[]): View {
  if (!section) return overviewView();
  if (section === 'add') return name === 'task' ? editorView() : startView();
  if (section === 'dependencies') return dependenciesView();
  if (section === 'jobs' && !name) return jobsView();
  if (section === 'jobs' && Object.hasOwn(JOB_VIEWS, part ?? '')) return JOB_VIEWS[part ?? ''](name, ...rest);
  if (section === 'runs' && name) return runView(name);
  if (section === 'monitors' && isMonitor(name)) return part ? subjectView(name, part) : monitorView(name);
  if (section === 'incidents') return incidentsView();
  if (section === 'manual') return manualView(name, part);
  return { title: t('Nothing here'), load: async () => notFound };
}

function address(): string[] {
  try {
    return location.hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

function topBar([section = '']: string[]): Child {
  const link = (href: string, label: string, ...sections: string[]): Child =>
    h('a', { href, 'aria-current': sections.includes(section) && 'page' }, label);
  return [
    h('button', { class: 'skip', onclick: () => region('view').focus() }, t('Skip to the content')),
    h('a', { class: 'brand', href: '#/' }, h('img', { src: '/page/icon.svg', alt: '' }), 'CrawlerEngine'),
    h(
      'nav',
      { class: 'sections' },
      link('#/', t('Overview'), ''),
      link('#/jobs', t('Jobs'), 'jobs', 'add', 'dependencies', 'runs'),
      link('#/monitors/sites', t('Monitors'), 'monitors'),
      link('#/incidents', t('Incidents'), 'incidents'),
      link('#/manual', t('Manual'), 'manual'),
    ),
    h(
      'div',
      { class: 'tools' },
      h(
        'button',
        { class: 'quiet', lang: inChinese ? 'en' : 'zh', onclick: switchLanguage },
        inChinese ? 'English' : '中文',
      ),
      iconButton('Switch between light and dark', 'theme', switchTheme),
      h('form', { method: 'post', action: '/logout' }, iconButton('Log out', 'logout')),
    ),
  ];
}

function switchLanguage(): void {
  prefer('language', inChinese ? 'en' : 'zh');
  location.reload();
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
  prefer('theme', dataset.theme);
}

function showAddress(): Promise<void> {
  update(region('top'), topBar(address()));
  return show(viewAt(address()));
}

addEventListener('hashchange', async ({ oldURL }) => {
  if (hasUnsavedWork() && !confirm(t('Leave without saving your changes?'))) return history.pushState(null, '', oldURL);
  scrollTo(0, 0);
  await showAddress();
  // As after loading a page, so that the keyboard and screen readers start from the new view.
  if (!region('view').contains(document.activeElement)) region('view').focus({ preventScroll: true });
});
addEventListener('beforeunload', (event) => hasUnsavedWork() && event.preventDefault());
// What the first click of a double click does may put another button under the pointer.
let clickedFirst: Element | null = null;
addEventListener(
  'click',
  (event) => {
    const clicked = (event.target as Element).closest('button, .button');
    if (event.detail <= 1) clickedFirst = clicked;
    else if (clicked && clicked !== clickedFirst) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);
// A form with a handler is sent by that handler, and not by the browser.
addEventListener('submit', (event) => (event.target as HTMLFormElement).onsubmit && event.preventDefault(), {
  capture: true,
});
document.addEventListener('visibilitychange', () => document.hidden || refresh());

document.documentElement.lang = LOCALE;
document.documentElement.dataset.theme = preferred('theme') ?? '';
await showAddress();
