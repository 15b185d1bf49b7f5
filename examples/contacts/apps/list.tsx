import type { ReactNode } from 'react';
import type { Contact } from '../contacts.js';
import { mount, Photo } from './mount.js';

const List = ({ contacts }: { contacts: Contact[] }): ReactNode =>
  contacts.map(({ id, name, email, phone, photo }) => (
    <article key={id} className="card row">
      <Photo src={photo} />
      <div>
        <strong>{name}</strong>
        <p>
          {email} · {phone}
        </p>
      </div>
    </article>
  ));

await mount(List);
