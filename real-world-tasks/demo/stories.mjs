// The demo site's stories. They are put together from parts, so that there can be any number.

const ENGLISH = {
  desks: ['City desk', 'Transport desk', 'Culture desk'],
  subjects: ['The riverside path', 'The night market', 'The east library', 'The harbour tram', 'The botanic garden'],
  events: ['opens next month', 'extends its hours', 'closes for repairs', 'draws record crowds'],
  title: (subject, event) => `${subject} ${event}`,
  body: (subject, event, count) => [
    `${subject} ${event}, the city council said on Tuesday, after a review that took most of the year.`,
    `About ${count} people wrote in during the consultation. Most asked for better lighting, more benches and signs that can be read from a distance.`,
    'The council will publish the full timetable on its notice boards, and says that it will look at the arrangement again in the spring.',
  ],
};

const CHINESE = {
  desks: ['城市部', '交通部', '文化部'],
  subjects: ['滨河步道', '老城夜市', '东区图书馆', '港口电车', '市植物园', '镕铁博物馆', '南站广场'],
  events: ['下月开放', '延长开放时间', '暂停开放进行维修', '客流再创新高'],
  title: (subject, event) => subject + event,
  body: (subject, event, count) => [
    `记者从市政部门获悉，${subject}${event}。有关方面表示，这一安排经过了近一年的调研和论证。`,
    `征求意见期间，共有${count}位市民提出建议，主要集中在增加照明、增设座椅和完善指示牌等方面。`,
    '详细时间表将在各社区公告栏张贴，明年春天还将根据实际情况再作调整。',
  ],
};

/** Story 1, 2, 3... Even ones are Chinese, and are served in GBK. */
export function story(id) {
  const chinese = id % 2 === 0;
  const { desks, subjects, events, title, body } = chinese ? CHINESE : ENGLISH;
  const pick = (choices) => choices[Math.floor(id / 2) % choices.length];
  const [subject, event] = [pick(subjects), pick(events)];
  const published = new Date(Date.UTC(2026, 0, id, 8 + (id % 9), (id * 7) % 60));
  return {
    id,
    chinese,
    title: title(subject, event),
    desk: pick(desks),
    published: published.toISOString().slice(0, 16).replace('T', ' '),
    views: 100 + ((id * 7919) % 4000),
    paragraphs: body(subject, event, 200 + id * 37),
  };
}
