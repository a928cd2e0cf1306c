"""Why a photo cannot be shown, in words for whoever sent it."""

from service import limits

TOO_LARGE = f"The file is larger than {limits.PHOTO_BYTES // limits.MEGABYTE} MB."
TOO_MANY = f"A report takes up to {limits.PHOTOS_PER_RELEASE} photos, and the rest were not kept."
NO_ROOM = "The Town has no room for more photos just now, so it was not kept. Hold on to it."
TOO_MANY_PIXELS = "The picture has too many pixels to open. Send a smaller copy."
DAMAGED = "The picture is damaged or incomplete. Try sending it again."
RECORDING = "It is a video or a sound recording. Send a still photo instead."
NOT_A_PHOTO = "It is not a JPEG, PNG, HEIC, TIFF, WebP or GIF picture."
NOT_FROM_TWILIO = "The text pointed somewhere other than the Town’s texting service."
NEVER_CAME = "The texting service did not hand it over within a day. Try sending it again."
#: No gallery mentions such a photo.
WITHDRAWN = "The Town has taken it back."


class Unusable(Exception):
    """Trying again would not help. Its text is one of the reasons above."""
