import struct
import zlib
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from beepy import InputError
from beepy.io import images, read_pages, read_picture
from beepy.io.images import PictureTags, picture_tags
from beepy.io.pages import page

RAMP = (np.add.outer(np.arange(40) * 2, np.arange(64) * 2) + 20).astype(np.uint8)


def close(read, expected, tolerance=0):
    assert read.dtype == np.uint8
    np.testing.assert_allclose(read.astype(int), expected.astype(int), atol=tolerance)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P", "CMYK", "YCbCr"])
def test_every_colour_mode_gives_the_same_grey(tmp_path, mode):
    Image.fromarray(RAMP).convert(mode).save(tmp_path / "a.tif", compression="tiff_lzw")
    close(read_picture(tmp_path / "a.tif"), RAMP)
    close(read_picture(tmp_path / "a.tif", colour=True), np.dstack([RAMP] * 3))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "PDF"])
def test_the_content_decides_the_format_not_the_name(tmp_path, kind):
    colour = Image.fromarray(np.dstack([RAMP, RAMP, RAMP // 2]))
    colour.save(tmp_path / "ruche é.JPG", kind, **({} if kind == "TIFF" else {"quality": 95}))
    close(read_picture(tmp_path / "ruche é.JPG"), np.asarray(colour.convert("L")), 4)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (RAMP.astype(np.uint16) * 257, {}),
        (RAMP.astype(np.uint16) * 257, {"byteorder": ">"}),
        (RAMP.astype(np.uint16) * 16, {"compression": "zlib"}),
        (65535 - RAMP.astype(np.uint16) * 257, {"photometric": "miniswhite"}),
        (np.dstack([RAMP.astype(np.uint16) * 257] * 3), {"photometric": "rgb"}),
        (
            np.stack([RAMP.astype(np.uint16) * 257] * 3),
            {"photometric": "rgb", "planarconfig": "separate"},
        ),
    ],
    ids=["16 bits", "big-endian", "12 bits", "zero is white", "48-bit colour", "in planes"],
)
def test_deep_scans_do_not_turn_white(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    close(read_picture(tmp_path / "a.tif"), RAMP, 1)


def test_sixteen_bit_png_in_strips(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "STRIP_PIXELS", 7 * 64)
    Image.fromarray(RAMP.astype(np.uint16) * 257).save(tmp_path / "a.png")
    close(read_picture(tmp_path / "a.png"), RAMP)


def test_transparent_parts_are_white(tmp_path):
    alpha = np.where(RAMP > 100, 255, 0).astype(np.uint8)
    Image.fromarray(np.dstack([RAMP & alpha] * 3 + [alpha])).save(tmp_path / "a.png")
    close(read_picture(tmp_path / "a.png"), np.where(alpha, RAMP, 255))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "avif", "webp"])
def test_exif_orientation_is_applied_once(tmp_path, orientation, suffix):
    image = Image.fromarray(RAMP)
    exif = image.getexif()
    exif[274] = orientation
    image.save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    close(read_picture(tmp_path / f"a.{suffix}"), np.asarray(ImageOps.exif_transpose(image)), 8)


def test_pages_are_read_and_previews_are_not(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(RAMP)
        tiff.write(RAMP[::4, ::4], subfiletype=1)
        tiff.write(RAMP.T)
    first, second = read_pages(tmp_path / "a.tif")
    close(first, RAMP)
    close(second, RAMP.T)
    close(read_picture(tmp_path / "a.tif", page=1), RAMP.T)
    with pytest.raises(InputError, match="no page 3"):
        read_picture(tmp_path / "a.tif", page=2)


def test_a_phone_jpeg_with_a_second_frame_is_one_page(tmp_path):
    image = Image.fromarray(RAMP)
    image.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[image])
    assert len(list(read_pages(tmp_path / "a.jpg"))) == 1


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg", "webp"])
def test_pillows_limit_is_left_to_the_host(tmp_path, monkeypatch, recwarn, suffix):
    assert Image.MAX_IMAGE_PIXELS < images.MOST_PIXELS / 5
    Image.fromarray(RAMP).save(tmp_path / f"a.{suffix}", lossless=True)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    monkeypatch.setattr(page, "STRIP_PIXELS", 1000)
    close(read_picture(tmp_path / f"a.{suffix}"), RAMP, 3)
    assert (Image.MAX_IMAGE_PIXELS, recwarn.list) == (1000, [])


def test_a_phones_heic_is_turned_once_and_refused_if_cut(tmp_path):
    sample = Path(__file__).with_name("ramp-turned.heic")  # RAMP, with EXIF orientation 6.
    close(read_picture(sample), np.rot90(RAMP, -1), 8)
    (tmp_path / "half.heic").write_bytes(sample.read_bytes()[:-60])
    with pytest.raises(InputError, match=r"half\.heic"):
        read_picture(tmp_path / "half.heic")


@pytest.mark.parametrize("side", [30_000, 100_000])
def test_a_larger_picture_than_the_limit_is_refused_unread(tmp_path, side):
    Image.fromarray(RAMP).save(tmp_path / "a.png")
    content = bytearray((tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.png: has more than 700 million pixels"):
        read_picture(tmp_path / "a.png")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "avif", "pdf"])
@pytest.mark.parametrize("share", [0, 0.02, 0.7])
def test_a_cut_off_file_is_refused_by_name(tmp_path, suffix, share):
    path = tmp_path / f"half.{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(256, size=(64, 64), dtype=np.uint8)).save(
        path
    )
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"half\."):
        read_picture(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path / "none.jpg", tmp_path):
        with pytest.raises(InputError, match="cannot be opened"):
            read_picture(path)


COLOUR = np.dstack([RAMP, RAMP[::-1], RAMP // 2])
PLANES = COLOUR.transpose(2, 0, 1)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (PLANES, {"imagej": True, "metadata": {"axes": "CYX", "mode": "composite"}}),
        (PLANES, {"ome": True, "photometric": "minisblack", "metadata": {"axes": "CYX"}}),
        (PLANES, {"photometric": "minisblack", "metadata": {"axes": "CYX"}}),
        (COLOUR, {"photometric": "minisblack", "planarconfig": "contig"}),
        (COLOUR, {"bigtiff": True, "byteorder": ">"}),
        (COLOUR, {"compression": "jpeg", "compressionargs": {"level": 98}}),
        (np.dstack([COLOUR, RAMP]), {"photometric": "rgb", "extrasamples": ["unspecified"]}),
        (COLOUR.astype(np.uint16) * 16, {"tile": (16, 16)}),
    ],
)
def test_a_tiffs_channels_are_one_picture(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
    (picture,) = read_pages(tmp_path / "a.tif", colour=True)
    close(picture, COLOUR, 4 if "compression" in options else 1)


def test_each_slice_of_a_stack_with_channels_is_a_page(tmp_path):
    stack = np.array([[RAMP + 10, RAMP - 10], [RAMP[::-1]] * 2])
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    close(np.array(list(read_pages(tmp_path / "a.tif"))), np.array([RAMP, RAMP[::-1]]))


def test_pages_of_several_sizes_keep_their_order(tmp_path):
    first, *others = (Image.fromarray(pixels) for pixels in (RAMP, RAMP.T, RAMP[::-1]))
    for name in ("a.tif", "a.pdf"):
        first.save(tmp_path / name, save_all=True, append_images=others)
        for read, saved in zip(read_pages(tmp_path / name), [first, *others], strict=True):
            close(read, np.asarray(saved), 3)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("kind", ["assocalpha", "unassalpha"])
def test_a_tiffs_alpha_is_laid_on_white(tmp_path, kind, dtype):
    cover = np.resize([0, 0.4, 1], RAMP.shape)
    stored = np.dstack([RAMP * cover if kind == "assocalpha" else RAMP, 255 * cover])
    stored = np.rint(stored * (np.iinfo(dtype).max / 255)).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", stored, photometric="minisblack", extrasamples=[kind])
    close(read_picture(tmp_path / "a.tif"), RAMP * cover + 255 * (1 - cover), 2)


def test_lab_and_one_bit_tiffs(tmp_path):
    Image.fromarray(COLOUR).convert("LAB").save(tmp_path / "lab.tif")
    assert np.abs(read_picture(tmp_path / "lab.tif", colour=True) - COLOUR.astype(int)).mean() < 5
    Image.fromarray(RAMP > 99).save(tmp_path / "fax.tif", compression="group4")
    close(read_picture(tmp_path / "fax.tif"), 255 * (RAMP > 99))


def test_broken_exif_does_not_spoil_a_picture(tmp_path):
    Image.fromarray(RAMP).save(tmp_path / "a.jpg", exif=b"Exif\0\0not a TIFF header", quality=95)
    close(read_picture(tmp_path / "a.jpg"), RAMP, 2)
    assert picture_tags(tmp_path / "a.jpg") == PictureTags(None, None, "")


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "pdf", "exif.jpg"])
def test_unequal_dpi_is_made_equal(tmp_path, suffix):
    squeezed, options = Image.fromarray(RAMP).resize((64, 20)), {"dpi": (1200, 600)}
    if suffix == "exif.jpg":
        options = {"exif": squeezed.getexif()}
        options["exif"].update({282: 1200, 283: 600})
    squeezed.save(tmp_path / f"a.{suffix}", **options)
    close(read_picture(tmp_path / f"a.{suffix}"), RAMP, 4)
    assert picture_tags(tmp_path / f"a.{suffix}").dpi == pytest.approx(1200, abs=0.1)


@pytest.mark.parametrize("dpi", [(300, 299), (1200, 72)])
def test_a_slip_in_the_dpi_tags_stretches_nothing(tmp_path, dpi):
    Image.fromarray(RAMP).save(tmp_path / "a.png", dpi=dpi)
    close(read_picture(tmp_path / "a.png"), RAMP)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_photo_gives_its_day_and_no_dpi(tmp_path, suffix):
    exif = Image.Exif()
    exif.update({270: "Hive 2", 0x8769: {36867: "2026:08:14 09:30:00", 37386: 4.2}})
    Image.fromarray(RAMP).save(tmp_path / f"a.{suffix}", exif=exif.tobytes(), dpi=(72, 72))
    assert picture_tags(tmp_path / f"a.{suffix}") == PictureTags(date(2026, 8, 14), None, "Hive 2")


def test_a_document_with_an_illustration_is_no_scan(tmp_path):
    from fpdf import FPDF

    document = FPDF()
    document.add_page()
    document.image(Image.fromarray(RAMP), w=150)
    document.output(tmp_path / "report.pdf")
    with pytest.raises(InputError, match="no page of it is a scan"):
        read_picture(tmp_path / "report.pdf")


@pytest.mark.parametrize("strips", [1, 2])
def test_a_scanners_pdf_in_one_picture_or_in_strips_on_a_turned_page(tmp_path, strips):
    import pypdfium2
    from fpdf import FPDF

    document = FPDF(unit="pt", format=(32, 20))
    document.add_page()
    for number, strip in enumerate(np.split(COLOUR, strips)):
        document.image(Image.fromarray(strip), x=0, y=10 * number, w=32)
    turned = pypdfium2.PdfDocument(bytes(document.output()))
    turned[0].set_rotation(90)
    turned.save(tmp_path / "a.pdf")
    close(read_picture(tmp_path / "a.pdf", colour=True), np.rot90(COLOUR, -1), 3 * (strips - 1))


def test_a_float_tiff_is_scaled_by_its_brightest_finite_value(tmp_path):
    values = RAMP / np.float32(255)
    values[0, :3] = 1, np.inf, np.nan
    tifffile.imwrite(tmp_path / "a.tif", values)
    close(read_picture(tmp_path / "a.tif")[1:], RAMP[1:])


def test_too_many_pages_and_planes_in_other_files_are_refused(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((501, 8, 8), "u1"))
    with pytest.raises(InputError, match="more than 500 pages"):
        read_picture(tmp_path / "a.tif")
    tifffile.imwrite(tmp_path / "b.ome.tif", PLANES[:2], metadata={"axes": "CYX"})
    text = tifffile.tiffcomment(tmp_path / "b.ome.tif").replace('PlaneCount="2"', 'PlaneCount="1"')
    tifffile.tiffcomment(tmp_path / "b.ome.tif", text)
    with pytest.raises(InputError, match="in other files"):
        read_picture(tmp_path / "b.ome.tif")


@pytest.mark.parametrize("channels", [1, 3])
def test_a_tiff_with_channels_last_behind_an_unmarked_thumbnail_is_one_page(tmp_path, channels):
    grey = np.arange(40 * 48).reshape(40, 48).astype(np.uint8)
    for name, options in (("a.tif", {"metadata": {"axes": "YXC"}}), ("b.tif", {})):
        options["photometric"] = "rgb" if channels == 3 and not options else "minisblack"
        with tifffile.TiffWriter(tmp_path / name) as tiff:
            if name == "b.tif":
                tiff.write(grey[::8, ::8])
            tiff.write(np.dstack([grey] * channels), **options)
        assert [page.tolist() for page in read_pages(tmp_path / name)] == [grey.tolist()]
