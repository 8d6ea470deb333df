import { acmFixes } from './acm-fixes.js';
import { ec2Fixes } from './ec2-fixes.js';
import { elbOperations } from './elb/operations.js';
import { check } from './errors.js';
import { answerAccelerator } from './global-accelerator.js';
import { wafFixes } from './waf-fixes.js';
import { queryResponse } from './wire.js';

const FIXES = {
  acm: acmFixes,
  ec2: ec2Fixes,
  wafv2: wafFixes,
  sts: {
    async AssumeRole({ RoleArn }, { pass, settings }) {
      const response = await pass();
      const [, key] = /<AccessKeyId>(\w+)</.exec(response.body) ?? [];
      if (key) settings.accounts[key] = RoleArn.split(':')[4];
      return response;
    },
  },
};

async function answerElb({ operation, input, write }, context) {
  check(Object.hasOwn(elbOperations, operation), `The emulator has no operation ${operation}`, 'InvalidAction');
  // The log keeps the input as it came, whatever becomes of the copy in the state.
  const result = await elbOperations[operation](write ? structuredClone(input) : input, context);
  return queryResponse(operation, result ?? {});
}

function without(body, names) {
  const form = new URLSearchParams(body);
  for (const name of names) form.delete(name);
  return form.toString();
}

/** Answers a call: ELBv2 and Global Accelerator in process, anything else from moto. */
export function createServices(motoEndpoint) {
  let queue = Promise.resolve();

  async function forward(call, request, body) {
    const kept = Object.entries(request.headers).filter(([name]) => /^(authorization|content-type|x-amz-)/.test(name));
    const headers = { ...Object.fromEntries(kept), 'x-moto-account-id': call.account };
    const response = await fetch(motoEndpoint, { method: 'POST', headers, body });
    const type = response.headers.get('content-type') ?? 'text/xml';
    const text = await response.text();
    if (!response.ok) {
      call.error = /(?:<Code>|"__type": ?")([^<"]+)/.exec(text)?.[1] ?? `HTTP ${response.status}`;
    }
    return { status: response.status, headers: { 'content-type': type }, body: text };
  }

  return function answer(call, request, context) {
    if (call.service === 'elbv2') return answerElb(call, context);
    if (call.service === 'globalaccelerator') return answerAccelerator(call, context);
    const pass = (...omitted) => forward(call, request, omitted.length ? without(request.body, omitted) : request.body);
    const fix = FIXES[call.service]?.[call.operation];
    // One at a time, since neither moto's checks nor the fixes are atomic.
    const response = queue.then(() => (fix ? fix(call.input, { ...context, pass }) : pass()));
    queue = response.catch(() => {});
    return response;
  };
}
