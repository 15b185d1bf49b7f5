import type { ReactNode } from 'react';
import { report } from '../../../api/explain';
import { Rows } from '../../../parts/page';
import { KINDS } from '../kinds';
import { type Choosing, Option, readChoice } from './choice';

/** What the kinds themselves offer to add, where a word of the search fits. */
export function KindOffers({ query, onChoose }: { query: string } & Choosing): ReactNode {
  const words = query.toLowerCase().split(/\s+/);
  const offers = KINDS.flatMap(({ offer }) => offer?.() ?? []).filter(({ name, about }) =>
    words.some((word) => `${name} ${about}`.toLowerCase().includes(word)),
  );
  return (
    offers.length > 0 && (
      <Rows>
        {offers.map(({ text, ...texts }) => (
          <Option key={text} {...texts} onClick={() => report(readChoice(text).then(onChoose))} />
        ))}
      </Rows>
    )
  );
}
