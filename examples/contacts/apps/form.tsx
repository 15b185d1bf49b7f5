import { type ReactNode, useRef, useState } from 'react';
import { type Contact, describe } from '../contacts.js';
import { app, mount, Photo } from './mount.js';

const PHOTO_PIXELS = 256;

function Form({ contact: first }: { contact: Contact }): ReactNode {
  const [contact, setContact] = useState(first);
  const [status, setStatus] = useState('');
  const [camera, setCamera] = useState<MediaStream>();
  const video = useRef<HTMLVideoElement>(null);
  const attempt = (work: Promise<unknown>): void =>
    void work.catch((error: Error) => setStatus(error.message));

  async function save(name: string, fields: object, done: string): Promise<void> {
    const { structuredContent, content } = await app.callServerTool({
      name,
      arguments: { id: contact.id, ...fields },
    });
    if (!structuredContent)
      return setStatus(content[0]?.type === 'text' ? content[0].text : 'It was not saved.');
    const saved = (structuredContent as { contact: Contact }).contact;
    setContact(saved);
    setStatus(done);
    await app.updateModelContext({
      content: [{ type: 'text', text: `The user saved contact ${describe(saved)}` }],
    });
  }

  async function savePhoto(source: ImageBitmapSource): Promise<void> {
    const image = await createImageBitmap(source, { resizeWidth: PHOTO_PIXELS });
    const canvas = Object.assign(document.createElement('canvas'), {
      width: image.width,
      height: image.height,
    });
    canvas.getContext('2d')?.drawImage(image, 0, 0);
    for (const track of camera?.getTracks() ?? []) track.stop();
    setCamera(undefined);
    await save('upload_contact_image', { photo: canvas.toDataURL('image/jpeg') }, 'Photo saved.');
  }

  async function openCamera(): Promise<void> {
    const stream = await navigator.mediaDevices?.getUserMedia({ video: true }).catch(() => undefined);
    if (!stream || !video.current)
      return setStatus('The camera is not available here. Upload a photo instead.');
    video.current.srcObject = stream;
    await video.current.play();
    setCamera(stream);
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        attempt(save('update_contact', Object.fromEntries(new FormData(event.currentTarget)), 'Saved.'));
      }}
    >
      <div className="row">
        <Photo src={contact.photo} />
        <video ref={video} className="photo" hidden={!camera} muted playsInline />
        <button
          type="button"
          onClick={() => attempt(camera && video.current ? savePhoto(video.current) : openCamera())}
        >
          {camera ? 'Take the photo' : 'Use the camera'}
        </button>
      </div>
      <label>
        Or upload a photo
        <input
          type="file"
          accept="image/*"
          onChange={({ target }) => target.files?.[0] && attempt(savePhoto(target.files[0]))}
        />
      </label>
      {(['name', 'email', 'phone'] as const).map((field) => (
        <label key={field} style={{ textTransform: 'capitalize' }}>
          {field}
          <input name={field} defaultValue={contact[field]} />
        </label>
      ))}
      <div className="row">
        <button>Save</button>
        <p role="status">{status}</p>
      </div>
    </form>
  );
}

await mount(Form);
