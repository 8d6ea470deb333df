#!/usr/bin/env node
// The entry point of the `braid` command, which is also installed as the kubectl plugin `kubectl-braid`.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import * as z from 'zod';
import { auditCommand } from './audit/command.ts';
import { checkCommand } from './check.ts';
import { doctorCommand } from './doctor/command.ts';
import { evictCommand } from './evict.ts';
import { importCommand } from './import/command.ts';
import { InputError } from './input/error.ts';
import { manifestsCommand } from './manifests.ts';
import { examples } from './options.ts';
import { planCommand } from './plan/command.ts';
import { readyCommand } from './ready.ts';
import { routeCommand } from './route/command.ts';
import { serveCommand } from './serve/command.ts';
import { statusCommand } from './status/command.ts';
import { EXIT_CODE, printLines } from './terminal.ts';
import { waitCommand } from './wait.ts';
import { whyCommand } from './why/command.ts';

const EXIT_CODE_HELP = `
Exit codes:
  0  fine
  1  something is refused, broken or not ready, or no route matches
  2  the call or the input is wrong`;

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has already said what there is to say.
    process.exitCode = error.exitCode === 0 ? EXIT_CODE.ok : EXIT_CODE.badInput;
    return;
  }
  const reasons =
    error instanceof InputError ? error.reasons : [error instanceof Error ? error.message : String(error)];
  process.exitCode = EXIT_CODE.badInput;
  printLines(
    reasons.map((reason) => ({ text: `braid: ${reason}` })),
    process.stderr,
  );
}

/** Moves kubectl's flags behind the command's name, since kubectl takes them before it too. */
function commandFirst(args: string[]): string[] {
  let at = 0;
  while (/^(--kubeconfig|--context|--namespace|-n)(=|$)/.test(args[at] ?? '')) at += args[at]?.includes('=') ? 1 : 2;
  return [...args.slice(at, at + 1), ...args.slice(0, at), ...args.slice(at + 1)].map((arg) =>
    arg.replace(/^-([no])=/, '-$1'),
  );
}

async function main(): Promise<void> {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  const { version } = z.object({ version: z.string() }).parse(JSON.parse(manifest));
  const program = new Command(basename(process.argv[1] ?? '') === 'kubectl-braid' ? 'kubectl braid' : 'braid')
    .description('Many teams, one load balancer: merges Kubernetes Ingresses and refuses conflicts.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help for usage.')
    .addHelpText(
      'after',
      `${examples('braid check platform/ teams/', 'braid route https://shop.example.com/api -f platform/ teams/')}\n${EXIT_CODE_HELP}`,
    );
  for (const command of [
    checkCommand(),
    routeCommand(),
    planCommand(),
    statusCommand(),
    whyCommand(),
    doctorCommand(),
    auditCommand(),
    waitCommand(),
    readyCommand(),
    importCommand(),
    evictCommand(),
    manifestsCommand(),
    serveCommand(),
  ]) {
    program.addCommand(command.copyInheritedSettings(program));
  }
  await program.parseAsync(commandFirst(process.argv.slice(2)), { from: 'user' });
}

// A reader that has seen enough (`| head`) is no failure, and the exit code still gives the verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error);
});
// With standard error gone, there is nowhere left to complain.
process.stderr.on('error', () => {});

// The process ends by itself: process.exit() would cut off output that a pipe has not taken yet.
await main().catch(fail);
