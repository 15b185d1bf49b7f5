// What the tools for news do and say.
import { uniqBy, zip } from 'es-toolkit/array';
import { phrase } from '../../../contracts/language.js';
import { withoutMarks } from '../../../contracts/marks.js';
import { rank } from '../../../engine/search/rank.js';
import { termsOf, weighQuery } from '../../../engine/search/terms.js';
import { cached } from '../../../platform/cached.js';
import { dateIn, wallClock } from '../../../platform/calendar.js';
import { invalidInput, Problem } from '../../../platform/errors/problem.js';
import { sandboxed } from '../../../platform/sandbox/sandbox.js';
import { credentialsInUrl } from '../../../platform/secrets/masking.js';
import { redactor } from '../../../platform/secrets/redaction.js';
import type { Feed } from '../everyday-config.js';
import type { EverydayCall } from '../everyday-tool.js';
import { foldName, meantBy } from '../fold.js';
import { cachedFeed, failureOf, type LoadedFeed } from './feeds.js';
import { fetchPage } from './fetch-page.js';
import type { Story } from './parse-feed.js';
import type { readArticle } from './parse-page.js';

const HEADLINES = 5;
/** A story with less text in its feed is taken for a summary, and its page is read. */
const WHOLE_CHARACTERS = 1000;
const SEARCHED_CHARACTERS = 300;

const readPage = sandboxed<typeof readArticle>('readArticle', 'document');

interface Headline {
  story: Story;
  feed: LoadedFeed;
  source: string;
}

/** A dead feed is named, and hides no other. Why it is dead goes to the service's health, where only its owner sees it. */
async function load(feeds: Feed[], call: EverydayCall): Promise<{ headlines: Headline[]; sayDead: string }> {
  const { config, timeZone, events, t } = call;
  const reader = { reach: config.reach, ownerId: config.ownerId ?? '', timeZone };
  const loaded = await Promise.all(
    feeds.map(async ({ name, url }) => ({ name, feed: await cachedFeed(url, reader) })),
  );
  const dead = loaded.flatMap(({ name, feed }) => (feed instanceof Problem ? failureOf(name, feed) : []));
  if (dead.length === 0 || dead.length === config.feeds?.length) events.emit('health', dead[0]);
  else events.emit('refused', dead[0] as Problem);
  const names = t.list(dead.map(({ params }) => `${params.name}`));
  if (dead.length === feeds.length) throw new Problem('news_unavailable', { names });

  const byFeed = loaded.map(({ name: source, feed }) =>
    feed instanceof Problem ? [] : feed.stories.map((story) => ({ story, feed, source })),
  );
  // The feeds take turns, so that a busy one does not drown the others.
  const headlines = zip(...byFeed).flatMap((turn) => turn.filter(Boolean));
  return { headlines, sayDead: names && t('Could not be read just now: {names}.', { names }) };
}

/** @throws Problem */
function feedsNamed(name: string | undefined, { config: { feeds = [] }, t }: EverydayCall): Feed[] {
  const key = foldName(name ?? '');
  const exact = meantBy(key, feeds, (feed) => foldName(feed.name));
  const overlaps = ({ name: other }: Feed): boolean => {
    const [a, b] = [withoutMarks(key), withoutMarks(foldName(other))];
    return a.includes(b) || b.includes(a);
  };
  const found = exact.length ? exact : feeds.filter(overlaps);
  if (found.length) return found;
  throw invalidInput(
    phrase('There is no feed "{name}". Leave it out, or choose from: {names}.', {
      name: name ?? '',
      names: t.list(feeds.map((feed) => feed.name)),
    }),
  );
}

/** A word in the title counts twice. */
const searchedTermsOf = cached(({ title, text }: Story): string[] =>
  [title, `${title} ${text.slice(0, SEARCHED_CHARACTERS)}`].map((part) => ` ${termsOf(part).join(' ')} `),
);
const titleKeyOf = cached(({ title }: Story): string => foldName(title));

function headlineOf(
  { story: { title, at, lacksTime }, source }: Headline,
  { timeZone }: EverydayCall,
): string {
  const date = at && dateIn(timeZone, at) + (lacksTime ? '' : ` ${wallClock(timeZone, at).time}`);
  return `${title} (${[source, date].filter(Boolean).join(', ')})`;
}

/** A private feed may repeat the key of its own URL. */
const withoutKeys = (text: string, { config }: EverydayCall): string =>
  redactor((config.feeds ?? []).flatMap(({ url }) => credentialsInUrl(url)))(text);

export async function getHeadlines(
  { feed, query }: { feed?: string; query?: string },
  call: EverydayCall,
): Promise<string> {
  const { t } = call;
  const { headlines, sayDead } = await load(feedsNamed(feed, call), call);
  const found = query
    ? rank(
        headlines,
        weighQuery(query),
        ({ story }, term) => searchedTermsOf(story).filter((terms) => terms.includes(` ${term} `)).length,
      ).map(({ document }) => document)
    : headlines;
  const distinct = uniqBy(
    uniqBy(found, ({ story }) => titleKeyOf(story)),
    ({ story }) => story.link ?? story.id,
  );
  const lines = distinct.slice(0, HEADLINES).map((each) => `[${each.story.id}] ${headlineOf(each, call)}`);
  if (lines.length === 0)
    lines.push(
      query ? t('No recent story is about "{query}".', { query }) : t('There are no stories just now.'),
    );
  return withoutKeys([...lines, sayDead].join('\n').trim(), call);
}

export async function readStory(given: string, call: EverydayCall): Promise<string> {
  const { config, t } = call;
  const id = /s?([\da-f]{6})\b/i.exec(given)?.[1]?.toLowerCase();
  const { headlines } = await load(config.feeds ?? [], call);
  const found = headlines.find(({ story }) => story.id === `s${id}`);
  if (!found)
    throw invalidInput(
      phrase('No story has the id "{id}". Get the headlines again, and take one of their ids.', {
        id: given,
      }),
    );
  const { text } = found.story;
  const article = text.length < WHOLE_CHARACTERS ? await articleOf(found, config.ownerId ?? '') : '';
  const isPart = article === undefined && t('Its page could not be read, so this is only what the feed has.');
  const body = article && article.length > text.length ? article : text;
  return withoutKeys([headlineOf(found, call), body, isPart].filter(Boolean).join('\n'), call);
}

/** @returns nothing if the page cannot be read */
async function articleOf({ story: { link }, feed }: Headline, ownerId: string): Promise<string | undefined> {
  if (!link) return '';
  return fetchPage(link, feed.reach, ownerId)
    .then(({ text }) => readPage(ownerId, text))
    .catch(() => undefined);
}
