/** The id of the user who exists from the first start, and always stays. */
export const FIRST_ADMIN_ID = 'admin';
