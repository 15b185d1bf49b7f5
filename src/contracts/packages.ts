/** The ways in which Switchboard is installed that its screens tell apart. Each package names itself in `SWITCHBOARD_PACKAGE`. */
export const PACKAGES = ['windows', 'image', 'home-assistant', 'systemd'] as const;

/** The service for the Home Assistant that runs the add-on. It would replace an admin's of the same name, so the name is unusual. */
export const ADD_ON_SERVICE = 'Home Assistant (add-on)';
