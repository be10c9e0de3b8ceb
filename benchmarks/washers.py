"""Draw photos of washers in MVTec AD's layout: python -m benchmarks.washers FOLDER"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter, gaussian_filter1d

WIDTH, HEIGHT = 400, 300
COUNTS = {"train/good": 20, "test/good": 3, "test/scratch": 2, "test/stain": 2}


def washer(kind: str, random: np.random.Generator) -> tuple[Image.Image, Image.Image]:
    """A photo and its mask."""
    centre = np.array([WIDTH, HEIGHT]) / 2 + random.normal(0, 5, 2)
    down, across = np.indices((HEIGHT, WIDTH))
    radius = np.hypot(across - centre[0], down - centre[1])
    angle = np.arctan2(down - centre[1], across - centre[0])
    grooves = gaussian_filter1d(random.normal(0, 7, WIDTH), 0.7)[radius.astype(int)]
    metal = 165 + grooves + 25 * np.cos(2 * angle + random.normal(0, 0.3))
    mask = Image.new("L", (WIDTH, HEIGHT))
    x, y = centre + 88 * np.sin(random.uniform(0, 2 * np.pi) + np.array([0, np.pi / 2]))
    if kind == "scratch":
        ImageDraw.Draw(mask).line([x - 13, y - 9, x + 13, y + 9], 255, 2)
    elif kind == "stain":
        ImageDraw.Draw(mask).ellipse([x - 7, y - 5, x + 7, y + 5], 255)
    metal -= 0.25 * gaussian_filter(np.asarray(mask, float), 0.7)
    ring = np.minimum(radius - 50, 125 - radius).clip(0, 1)
    grey = ring * metal + (1 - ring) * 45 + random.normal(0, 3, radius.shape)
    return Image.fromarray((grey[..., None] * [0.96, 1, 1.04]).astype(np.uint8)), mask


def draw(folder: Path, counts: dict[str, int] = COUNTS) -> None:
    random = np.random.default_rng(0)
    for place, count in counts.items():
        kind = Path(place).name
        for number in range(count):
            photo, mask = washer(kind, random)
            files = {folder / place / f"{number}.jpg": photo}
            if kind != "good":
                files[folder / "ground_truth" / kind / f"{number}_mask.png"] = mask
            for file, image in files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                image.save(file, quality=92)


if __name__ == "__main__":
    draw(Path(sys.argv[1]))
