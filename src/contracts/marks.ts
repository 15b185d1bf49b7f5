/**
 * Latin letters as they are typed without their marks: "Đèn" gives "Den". Other scripts keep
 * theirs, since й is not и and が is not か.
 */
export const withoutMarks = (text: string): string =>
  text
    .normalize('NFD')
    .replace(/(?<=\p{Script=Latin})[\u0300-\u036f]+/gu, '')
    .replace(/đ/g, 'd')
    .replace(/[ĐÐ]/g, 'D')
    .normalize('NFC');

/** A letter with marks may be stored as one character or as several. */
export const formsOf = (text: string): string[] => [
  ...new Set([text, text.normalize('NFC'), text.normalize('NFD')]),
];
