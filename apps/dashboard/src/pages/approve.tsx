export { LinkedApproval as default } from '../features/approvals/linked-approval';
