import { Anchor, type AnchorProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, type LinkProps } from 'react-router';

type Props = AnchorProps & Pick<LinkProps, 'to' | 'onClick' | 'children'>;

/** A link to another page of the dashboard. */
export const PageLink = (props: Props): ReactNode => <Anchor component={Link} {...props} />;

/** A link within a sentence. It is underlined, since colour alone would not mark it for everyone. */
export const InlineLink = (props: Props): ReactNode => <PageLink inherit underline="always" {...props} />;
