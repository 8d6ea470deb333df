// Options that mean the same on every command.
import { InvalidArgumentError, Option } from 'commander';
import { isDnsLabel } from '../group/names.ts';

export interface CommonOptions {
  namespace: string;
  output: 'text' | 'json';
}

export const PATHS = 'YAML or JSON files, folders, or - for standard input';

export const namespaceOption = (): Option =>
  new Option('-n, --namespace <name>', 'the namespace of objects that name none')
    .default('default')
    .argParser((name) => {
      if (isDnsLabel(name)) return name;
      throw new InvalidArgumentError('A namespace name has up to 63 lower-case letters, digits and hyphens.');
    });

/** The first format is the default. */
export const outputOption = (formats = ['text', 'json']): Option =>
  new Option('-o, --output <format>', 'the output format').choices(formats).default(formats[0]);

function collect(value: string, earlier: string[] = []): string[] {
  if (value === '') throw new InvalidArgumentError('It must not be empty.');
  return [...earlier, value];
}

export const excludeOption = (): Option =>
  new Option('--exclude <glob>', 'files and folders to pass over; may be repeated').argParser(collect);

export const baseOption = (): Option =>
  new Option('--base <path>', 'files that hold what is deployed, in place of --cluster; may be repeated')
    .argParser(collect)
    .conflicts('cluster');

export const pruneOption = (): Option =>
  new Option('--prune', 'take deployed Ingresses that the files lack as deleted; with -n, only in that namespace');

export const noAwsOption = (): Option => new Option('--no-aws', 'read no ALB, even if you have AWS credentials');

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
