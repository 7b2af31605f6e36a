"""Data files read right however they were saved, or are refused with the cause."""

import struct

from command import WRONG_CALL, CommandTest, npy

VALUES = [1.5, -2.0, 3000.0, 4.0]


class DataFiles(CommandTest):
    def values(self, name: str, *options: str, element: str = "f32") -> list[float]:
        kernel = self.kernel("", f"{element} *x")
        text = self.heddle("run", kernel, f"x={name}", "--out", "x", *options)
        return [float(word) for word in text.split()]

    def refused(self, name: str, cause: str, element: str = "f32") -> None:
        kernel = self.kernel("", f"{element} *x")
        self.heddle("run", kernel, f"x={name}", status=WRONG_CALL, says=cause)

    def test_text_as_people_save_it(self) -> None:
        texts: list[str | bytes] = [
            "1.5,-2,3000,4",
            "\ufeff1.5;-2\r\n3e3;4\r\n",
            "1.5\t-2\r\r3000\t4\t\r",
            "\ta\tb\n\t1.5\t-2\n\t\t\n\t3000 \t 4\n",
            "[\n\t1.5,\t-2\t,\n\t\t3000,\t\t4\n]",
            "\ufeff1.5,-2,3000,4".encode("utf-16-be"),
            "\u00b0C\n1.5\n-2\n3000\n4\n".encode("cp1252"),
            "  1.5 \u00a0 \u22122\n\n+3000, 4,\n\n",
            "Results of run 7,\n\nleft,right\n1.5,-2\n,\n3000,4\n",
            '"x (m/s)","2nd"\n"1.5","-2"\n"3000","4"\n',
            "# comment\n[[1.5, -2],  # more\n [3000, 4]]",
            ",a,b,\n,1.5,-2,\n,3000,4,\n",
            "sep=;\nx\n1.5\n-2\n3000\n4".encode("utf-16"),
        ]
        for text in texts:
            with self.subTest(text):
                self.assertEqual(self.values(self.write("x.csv", text)), VALUES)

    def test_text_of_any_name(self) -> None:
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
            text = "Heat (\u00b0C)\n1.5\n-2\n3000\n4\n".encode(encoding)
            self.assertEqual(self.values(self.write("x.dat", text)), VALUES)
        self.assertEqual(self.values(self.write("x.dat", struct.pack("2f", 0.1, 0.2))), [0.1, 0.2])

    def test_text_that_would_be_misread(self) -> None:
        cases: list[tuple[str | bytes, str]] = [
            ("1,5\n2,25\n", "could be a decimal point"),
            ("a;b\n1,5;2\n3;4,25\n", "could be a decimal point"),
            ("1,5 2,5 3", "could be a decimal point"),
            ("1.234,5;7\n", "could be a decimal point"),
            ('"1,5","2,5"\n', "decimal point"),
            ("1,234.5\n12.5\n", "could group thousands"),
            ("1 234.5;7\n", "could group thousands"),
            ("1.5,,3\n4,5,6\n", "x.csv:1:5: a value is missing"),
            ("1.5,2\n3,\n", "a value is missing"),
            ("1\t\t3\n4\t5\t6\n", "x.csv:1:3: a value is missing"),
            ("1\t\t3\n", "x.csv:1:3: a value is missing"),
            ("1\t2\n\t4\n", "x.csv:2:1: a value is missing"),
            ("1\t\n3\t4\n", "x.csv:1:3: a value is missing"),
            ('1\n""\n3\n', "x.csv:2:2: a value is missing"),
            ('x\n""\n3\n', "x.csv:2:2: a value is missing"),
            ('1.5,2\n"",""\n', "x.csv:2:2: a value is missing"),
            ("a,b,c\n1.5,2,\n3,4,\n", "below one of the headings"),
            ("1\n2\n".encode("utf-16")[:-1], "UTF-16 is damaged"),
            ("1.O\n2\n", "x.csv:1:1: '1.O' is not a number"),
            ("#N/A\n2\n", "'#N/A' is not a number"),
            ("1.5,oops\n3,4\n", "mixes words and numbers"),
            ("x\nabout 1\n2\n", "mixes words and numbers"),
            ("\uff11\n2\n", "is not a number"),
            (",x\n0,1.5\n1,2.5\n", "row numbers"),
            ("1\n2\nTotal\n", "x.csv:3:1"),
            ("1e39\n", "out of range"),
            ("only words\n", "no line"),
            ("", "empty"),
        ]
        for text, cause in cases:
            with self.subTest(text):
                self.refused(self.write("x.csv", text), cause)

    def test_what_settles_a_comma(self) -> None:
        self.write("x.csv", "1,5\n2,25\n")
        self.assertEqual(self.values("x.csv", "--decimal", "comma"), [1.5, 2.25])
        self.assertEqual(self.values("x.csv", "--decimal", "point"), [1, 5, 2, 25])
        self.assertEqual(self.values("x.csv", element="u32"), [1, 5, 2, 25])
        self.assertEqual(self.values(self.write("x.csv", "a,b\n1,5\n2,25\n")), [1, 5, 2, 25])

    def test_npy_of_any_layout(self) -> None:
        for content in [
            npy("<f8", (4,), struct.pack("<4d", *VALUES)),
            npy(">f4", (2, 2), struct.pack(">4f", *VALUES)),
            npy("<f2", (2, 2), struct.pack("<4e", 1.5, 3000, -2, 4), fortran=True),
        ]:
            self.assertEqual(self.values(self.write("x.npy", content)), VALUES)
        self.refused("x.npy", "element 0, 1.5, is not a whole number", element="s32")
        self.refused(self.write("x.npy", self.read("x.npy")[:-1]), "truncated")
        cube = bytes(12 * i + 4 * j + k for k in range(4) for j in range(3) for i in range(2))
        self.write("x.npy", npy("|u1", (2, 3, 4), cube, fortran=True))
        self.assertEqual(self.values("x.npy"), list(range(24)))
        self.refused(self.write("x.npy", npy("<c8", (1,), bytes(8))), "'<c8'")
        self.refused(self.write("x.bin", bytes(7)), "no whole number of f32")

    def test_every_format_keeps_every_bit(self) -> None:
        for element, data in [
            ("f16", struct.pack("<4H", 1, 0x7BFF, 0x8000, 0x3555)),
            ("f32", struct.pack("<4I", 1, 0x7F7FFFFF, 0xFF800000, 0x3EAAAAAB)),
            ("f64", struct.pack("<3d", 5e-324, 0.1 + 0.2, -1.7976931348623157e308)),
            ("s8", struct.pack("<2b", -128, 127)),
            ("s64", struct.pack("<2q", -(2**63), 2**63 - 1)),
            ("u64", struct.pack("<Q", 2**64 - 1)),
        ]:
            kernel = self.kernel("", f"{element} *x")
            for name in ("y.csv", "y.txt", "y.npy"):
                with self.subTest(f"{element} {name}"):
                    self.heddle("run", kernel, "x=" + self.write("x.bin", data), f"--out=x={name}")
                    self.heddle("run", kernel, f"x={name}", "--out", "x=z.bin")
                    self.assertEqual(self.read("z.bin"), data)
