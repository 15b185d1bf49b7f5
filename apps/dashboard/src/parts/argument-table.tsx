import type { ReactNode } from 'react';
import { asText } from './argument-field';

/** Arguments for a person to read. */
export const ArgumentTable = ({ args }: { args: Record<string, unknown> }): ReactNode =>
  Object.keys(args).length > 0 && (
    <dl className="arguments">
      {Object.entries(args).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{asText(value) || JSON.stringify(value)}</dd>
        </div>
      ))}
    </dl>
  );
