// The emulator as a program, with room for 100 full ALBs. It prints its endpoint.
import { startAws } from '../aws/emulator.js';

const limits = { loadBalancers: 100, targetGroups: 10_000, rules: 300 };
const aws = await startAws({ limits, shuffle: false });
setInterval(() => aws.calls.splice(0), 1000);
console.log(aws.endpoint);
