import { sleep } from '@temporalio/workflow';

export * from 'countersign/workflow';

export const nap = () => sleep('1 second');
