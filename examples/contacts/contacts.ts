export interface Contact {
  id: number;
  name: string;
  email: string;
  phone: string;
  /** A data URL. */
  photo?: string;
}

export const contacts: Contact[] = [
  { id: 1, name: 'Sample Contact A', email: 'a@example.com', phone: '555-0101' },
  { id: 2, name: 'Sample Contact B', email: 'b@example.com', phone: '555-0102' },
  { id: 3, name: '示例联系人 C', email: 'c@example.com', phone: '555-0103' },
];

export function contactById(id: number): Contact {
  const contact = contacts.find((each) => each.id === id);
  if (!contact) throw new Error(`There is no contact ${id}. query_contacts lists them.`);
  return contact;
}

export const describe = ({ id, name, email, phone }: Contact): string => `${id}: ${name}, ${email}, ${phone}`;
