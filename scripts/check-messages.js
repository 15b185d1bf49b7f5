// Holds the catalogs in src/contracts/locales to the messages in the code. docs/development.md gives the rules.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { IntlMessageFormat } from 'intl-messageformat';
import ts from 'typescript';
import { readSources } from './sources.js';

const LOCALES = 'src/contracts/locales';
/** This file lists the languages. It also passes on the messages of others, so those need not be literals. */
const TRANSLATOR = 'src/contracts/language.ts';
const PROBLEM_CODES = 'src/contracts/problem-codes.ts';
/** The functions that take a message and its values. */
const TAKES_MESSAGE = /^(.+\.)?t$|^(rich|phrase|reason)$/;
/** The types of element in the formatter's syntax tree. */
const [LITERAL, DATE, TIME, SELECT, POUND, TAG] = [0, 3, 4, 5, 7, 8];

const withNested = (elements) =>
  elements.flatMap((element) => {
    const { children = [], options = {} } = element;
    return [element, ...withNested([...children, ...Object.values(options).flatMap(({ value }) => value)])];
  });

/** The elements of a message that take a value, or undefined if it is not valid ICU. */
function elementsOf(message) {
  try {
    const elements = withNested(new IntlMessageFormat(message, 'en').getAst());
    return elements.filter(({ type }) => type !== LITERAL && type !== POUND);
  } catch {
    return undefined;
  }
}

function placeholdersOf(message) {
  const elements = elementsOf(message);
  return elements && [...new Set(elements.map(({ value }) => value))];
}

/** What a message demands of its values, and a translation must not add to: a tag, a date, or a case of a select. */
const demandsOf = (message) =>
  elementsOf(message).flatMap(({ type, value, options }) => {
    if (type === SELECT) return Object.keys(options).map((key) => `${value}: ${key}`);
    return type === TAG ? `<${value}>` : [DATE, TIME].includes(type) ? `${value} as a date` : [];
  });

/** The names in an object literal, or undefined if they cannot all be seen. */
function valueNamesOf(node) {
  if (!node) return [];
  const names = ts.isObjectLiteralExpression(node)
    ? node.properties.map(({ name }) => name?.text)
    : [undefined];
  return names.includes(undefined) ? undefined : names;
}

/** Each use of a message in a file, and the codes of the languages if the file lists them. */
function scan(path, source) {
  const file = ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true);
  const [uses, languages] = [[], []];
  function visit(node) {
    const place = () => `${path}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
    if (ts.isCallExpression(node) && TAKES_MESSAGE.test(node.expression.getText())) {
      const [first, second] = node.arguments;
      const message = first && ts.isStringLiteralLike(first) ? first.text : undefined;
      if (message !== undefined || path !== TRANSLATOR)
        uses.push({
          place: place(),
          message,
          values: valueNamesOf(second),
          isRich: node.expression.getText() === 'rich',
        });
    } else if (path === PROBLEM_CODES && ts.isStringLiteral(node) && ts.isArrayLiteralExpression(node.parent))
      uses.push({ place: place(), message: node.text, values: placeholdersOf(node.text) ?? [] });
    else if (path === TRANSLATOR && ts.isVariableDeclaration(node) && node.name.text === 'languages')
      languages.push(...valueNamesOf(node.initializer));
    ts.forEachChild(node, visit);
  }
  visit(file);
  return { uses, languages };
}

/** A translation may use a further value that the call gives, such as a total, in place of one of the English. */
function faultsOfUse({ place, message, values, isRich }, catalogs) {
  if (message === undefined || !values) return [`${place}: write the message and its values as literals`];
  const english = placeholdersOf(message);
  if (!english) return [`${place}: the message is not valid ICU`];
  const demands = demandsOf(message);
  if (!isRich && demands.some((demand) => demand.startsWith('<'))) return [`${place}: only rich takes a tag`];
  const faults = [];
  const used = new Set(english);
  for (const [language, catalog] of Object.entries(catalogs)) {
    const names = catalog[message] ? placeholdersOf(catalog[message]) : english;
    const fault = (text) => faults.push(`${language}.json ${text}: ${JSON.stringify(message)}`);
    if (!catalog[message]) fault('lacks');
    else if (!names) fault('has invalid ICU for');
    else if (names.length < english.length || names.some((name) => ![...values, ...english].includes(name)))
      fault('has other placeholders for');
    else if (demandsOf(catalog[message]).some((demand) => !demands.includes(demand)))
      fault('has another tag, date or case for');
    for (const name of names ?? []) used.add(name);
  }
  return [
    ...faults,
    ...english.filter((name) => !values.includes(name)).map((name) => `${place}: {${name}} gets no value`),
    ...values.filter((name) => !used.has(name)).map((name) => `${place}: the value ${name} is not used`),
  ];
}

/**
 * @param sources the text of each file, by its path from the root
 * @param files the content of each catalog, by its language
 */
export function faultsIn(sources, files) {
  const scans = Object.entries(sources).map(([path, source]) => scan(path, source));
  const uses = scans.flatMap((each) => each.uses);
  const languages = scans.flatMap((each) => each.languages).filter((language) => language !== 'en');
  const catalogs = Object.fromEntries(languages.map((language) => [language, files[language] ?? {}]));
  const messages = new Set(uses.map(({ message }) => message));
  const faults = uses.flatMap((use) => faultsOfUse(use, catalogs));
  for (const [language, catalog] of Object.entries(files)) {
    const keys = Object.keys(catalog);
    if (!languages.includes(language)) faults.push(`${language}.json is not listed in ${TRANSLATOR}`);
    for (const [index, key] of keys.entries()) {
      if (!messages.has(key)) faults.push(`${language}.json does not need: ${JSON.stringify(key)}`);
      if (key < keys[index - 1]) faults.push(`${language}.json is not sorted at: ${JSON.stringify(key)}`);
    }
  }
  return [...new Set(faults)];
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const read = (name) => [basename(name, '.json'), JSON.parse(readFileSync(`${LOCALES}/${name}`, 'utf8'))];
  const faults = faultsIn(readSources(), Object.fromEntries(readdirSync(LOCALES).map(read)));
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length ? 1 : 0;
}
