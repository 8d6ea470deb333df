import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { isScalar, parseAllDocuments, visit } from 'yaml';
import { examples, outputOption } from './options.ts';
import { printJson } from './terminal.ts';

interface Options {
  crd?: true;
  image?: string;
  output: 'yaml' | 'json';
}

const REGISTRY = /(?:[a-zA-Z\d][a-zA-Z\d.-]*|\[[a-fA-F\d:]+\])(?::\d+)?/.source;
const NAME = /[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*/.source;
const IMAGE = new RegExp(`^(?:${REGISTRY}/)?${NAME}(?:/${NAME})*(?::\\w[\\w.-]{0,127})?(?:@sha\\d+:[a-f\\d]{64,})?$`);

function imageReference(text: string): string {
  if (IMAGE.test(text)) return text;
  throw new InvalidArgumentError('An image is [REGISTRY/]NAME[:TAG][@sha256:DIGEST], with the name in lower case.');
}

const shipped = (file: string): string => readFileSync(new URL(`../../manifests/${file}`, import.meta.url), 'utf8');

/** Changes the images alone, so the rest keeps its comments and its bytes. */
function withImage(text: string, image: string): string {
  let result = '';
  let from = 0;
  for (const document of parseAllDocuments(text)) {
    visit(document, {
      Pair(_, { key, value }) {
        if (!isScalar(key) || key.value !== 'image' || !isScalar(value) || !value.range) return;
        result += `${text.slice(from, value.range[0])}'${image}'`;
        from = value.range[1];
      },
    });
  }
  return result + text.slice(from);
}

function print({ crd, image, output }: Options): void {
  const files = [shipped('crd.yaml')];
  if (!crd) files.push(image ? withImage(shipped('install.yaml'), image) : shipped('install.yaml'));
  const text = files.join('---\n');
  if (output === 'yaml') {
    process.stdout.write(text);
    return;
  }
  const items = parseAllDocuments(text).map((document): unknown => document.toJS());
  printJson({ apiVersion: 'v1', kind: 'List', items });
}

export const manifestsCommand = (): Command =>
  new Command('manifests')
    .description('print the CRD and the install of this version')
    .addOption(new Option('--crd', 'print the CRD alone').conflicts('image'))
    .option('--image <reference>', 'the image to run, with its tag or digest', imageReference)
    .addOption(outputOption(['yaml', 'json']))
    .addHelpText(
      'after',
      examples(
        'braid manifests --image registry.example.com/ingress-braid:TAG | kubectl apply -f -',
        'braid manifests --crd | kubectl apply -f -',
      ),
    )
    .action(print);
