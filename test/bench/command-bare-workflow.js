import { proxyActivities } from '@temporalio/workflow';

export const pay = () => proxyActivities({ startToCloseTimeout: '1 minute' }).pay();
