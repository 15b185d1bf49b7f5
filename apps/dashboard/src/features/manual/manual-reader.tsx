import { Card, Group, Stack, Typography } from '@mantine/core';
import { useDidUpdate, useDocumentTitle } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import Markdown, { type Components } from 'react-markdown';
import { Link, Navigate, useLocation, useNavigate, useParams } from 'react-router';
import rehypeSlug from 'rehype-slug';
import remarkGfm from 'remark-gfm';
import { language, t } from '../../language';
import { PageLink } from '../../parts/links';
import { Loaded } from '../../parts/loaded';
import { localeOfPage, pages, pictures, translationOf } from '../../parts/manual-files';
import { manualUrl } from '../../parts/manual-link';
import { PlainHeader } from '../../parts/preferences';
import { Notice } from '../../parts/tone';

/** The manual is part of the dashboard, so it matches the running version and needs neither a login nor the internet. */
export default function ManualReader(): ReactNode {
  const { '*': path = '' } = useParams();
  const load = pages.get(path);
  const text = useQuery({ queryKey: ['manual', path], queryFn: load, enabled: Boolean(load) });
  const navigate = useNavigate();
  const translation = translationOf(path, language());
  useDidUpdate(() => void navigate(`/manual/${translation ?? path}`, { replace: true }), [language()]);
  if (!load) return <Navigate to={manualUrl()} replace />;
  return (
    <Stack component="main" maw={860} mx="auto" p="sm">
      <PlainHeader />
      <Group component="nav">
        <PageLink to="/" size="sm">
          {t('Dashboard')}
        </PageLink>
        <PageLink to={manualUrl() + t('#manual')} size="sm">
          {t('All pages')}
        </PageLink>
      </Group>
      {!translation && <Notice tone="off">{t('This page is only in English.')}</Notice>}
      <Card>
        <Loaded query={text}>{(markdown) => <Article path={path} markdown={markdown} />}</Loaded>
      </Card>
    </Stack>
  );
}

function Article({ path, markdown }: { path: string; markdown: string }): ReactNode {
  const article = useRef<HTMLDivElement>(null);
  const { hash, key } = useLocation();
  useDocumentTitle(`${/^# (.+)/.exec(markdown)?.[1]} · ${t('Manual')}`);
  useEffect(() => {
    const heading = hash && article.current && headingFor(hash.slice(1), article.current);
    if (heading) heading.scrollIntoView();
    else scrollTo(0, 0);
  }, [markdown, hash, key]);
  return (
    <Typography ref={article} className="manual" lang={localeOfPage(path)}>
      <Markdown remarkPlugins={[remarkGfm]} rehypePlugins={[rehypeSlug]} components={components}>
        {markdown}
      </Markdown>
    </Typography>
  );
}

/** The heading of that id, encoded as in a URL, or else the one under which that code is quoted, such as `token_rejected`. */
function headingFor(name: string, article: HTMLElement): Element | undefined {
  const marks = [...article.querySelectorAll('[id], code')];
  const quoted = marks.findIndex(({ textContent }) => textContent === name);
  return (
    marks.find(({ id }) => encodeURIComponent(id) === name) ??
    marks.findLast(({ id }, index) => id && index <= quoted)
  );
}

/** A page's URL ends with its path in the repository, so the browser can resolve what the page refers to. */
const pathOf = (reference: string): string =>
  new URL(reference, location.href).pathname.slice('/manual/'.length);

const components: Components = {
  a({ href = '', children }) {
    if (/^https?:/.test(href))
      return (
        <a href={href} target="_blank" rel="noreferrer">
          {children}
        </a>
      );
    const { pathname, hash } = new URL(href, location.href);
    return pages.has(pathOf(href)) ? <Link to={pathname + hash}>{children}</Link> : children;
  },
  img: ({ src = '', alt }) => <img src={pictures.get(pathOf(src))} alt={alt} />,
  table: ({ children }) => (
    <div className="scrolls" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};
