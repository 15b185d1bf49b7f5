export { Join as default } from '../features/access/join';
