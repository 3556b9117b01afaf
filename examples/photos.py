#!/usr/bin/env python3
"""From photos to a decision, with dlib's published face model.

    fetool setup trio --length 128 --metric euclidean --threshold 0.46 -o site
    photos.py enroll MODELS site people/    # people/alice/1.jpg, and so on
    ls door/*.jpg | photos.py match MODELS site

It needs the Python package dlib. MODELS is a folder with the two files named
below, unpacked, from https://github.com/davisking/dlib-models. Over routes,
give the enroller's or the gate's folder in place of site.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import dlib

LANDMARKS = "shape_predictor_5_face_landmarks.dat"
NETWORK = "dlib_face_recognition_resnet_model_v1.dat"


class Encoder:
    """Turns a photo of one face into 128 numbers."""

    def __init__(self, models: Path) -> None:
        self.find_faces = dlib.get_frontal_face_detector()
        self.landmarks = dlib.shape_predictor(str(models / LANDMARKS))
        self.network = dlib.face_recognition_model_v1(str(models / NETWORK))

    def embed(self, photo: Path) -> list[float] | None:
        """None, with a message, unless the photo shows exactly one face."""
        try:
            image = dlib.load_rgb_image(str(photo))
        except RuntimeError:
            print(f"{str(photo)!r}: is not a readable image", file=sys.stderr)
            return None
        # The detector misses faces under 80 pixels, so it enlarges the photo.
        faces = self.find_faces(image, 1)
        if len(faces) != 1:
            print(f"{str(photo)!r}: has {len(faces)} faces", file=sys.stderr)
            return None
        shape = self.landmarks(image, faces[0])
        return list(self.network.compute_face_descriptor(image, shape))


def enroll(encoder: Encoder, site: str, people: Path) -> int:
    """Each folder's name is an id. fetool averages a person's photos."""
    lines = ""
    for person in sorted(path for path in people.iterdir() if path.is_dir()):
        found = [encoder.embed(photo) for photo in sorted(person.iterdir())]
        if not any(found):
            sys.exit(f"{str(person)!r}: has no usable photo")
        for embedding in filter(None, found):
            lines += json.dumps({"id": person.name, "embedding": embedding})
            lines += "\n"
    command = ["fetool", "enroll", "-k", site, "--unique"]
    return subprocess.run(command, input=lines, text=True).returncode


def match(encoder: Encoder, site: str) -> int:
    """Prints a line of JSON for each path on standard input, as it comes."""
    command = ["fetool", "match", "-k", site, "--follow", "--json", "--unique"]
    pipe = subprocess.PIPE
    status = 0
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as door:
        assert door.stdin and door.stdout
        for line in sys.stdin:
            photo = Path(line.rstrip("\n"))
            verdict = {"match": False, "result": "no-face", "ids": []}
            if embedding := encoder.embed(photo):
                print(json.dumps(embedding), file=door.stdin, flush=True)
                if not (answer := door.stdout.readline()):
                    break
                verdict = json.loads(answer)
            status = max(status, int(not verdict["match"]))
            print(json.dumps({"photo": str(photo), **verdict}), flush=True)
    return max(status, abs(door.wait()))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=["enroll", "match"])
    parser.add_argument("models", type=Path)
    parser.add_argument("site")
    parser.add_argument("people", type=Path, nargs="?")
    given = parser.parse_args()
    if (given.job == "enroll") != (given.people is not None):
        parser.error("enroll takes a folder of people, and match does not")
    encoder = Encoder(given.models)
    if given.job == "enroll":
        return enroll(encoder, given.site, given.people)
    return match(encoder, given.site)


if __name__ == "__main__":
    sys.exit(main())
