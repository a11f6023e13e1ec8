// Personas are invented by drawing from these lists. They stand for nobody.

const words = (list: string): string[] => list.trim().split(/,\s*/);

export const GIVEN_NAMES: Record<string, string[]> = {
  female: words(`Ada, Amara, Bea, Carmen, Chloe, Dana, Elif, Emma, Farah, Grace, Hana, Ines, Jade, Keiko, Lena, Lucia,
    Maya, Mei, Nadia, Nora, Olga, Priya, Rosa, Sara, Tess, Uma, Vera, Wanda, Yara, Zoe`),
  male: words(`Aaron, Ali, Ben, Carlos, Chen, Dev, Emil, Ethan, Femi, Gus, Hugo, Ivan, Jonas, Kenji, Leo, Luca, Marco,
    Milo, Nate, Noah, Omar, Pavel, Ravi, Sam, Theo, Umar, Victor, Wes, Yusuf, Zane`),
};

/** For an agent whose gender is not known. */
export const NEUTRAL_NAMES = words(
  `Alex, Ari, Avery, Blair, Cameron, Casey, Charlie, Dakota, Eden, Ellis, Finley, Harper,
  Jamie, Jesse, Jordan, Jules, Kai, Kiran, Morgan, Noor, Parker, Quinn, Reese, Remy, Riley, Robin, Rowan, Sasha, Taylor,
  Yuki`,
);

export const OCCUPATIONS = words(`accountant, architect, baker, bus driver, carer, chef, clerk, designer, electrician,
  engineer, farmer, hairdresser, journalist, lawyer, librarian, mechanic, musician, nurse, pharmacist, photographer,
  plumber, programmer, researcher, sales manager, shop assistant, social worker, teacher, warehouse worker`);

export const TRAITS = words(`ambitious, calm, careful, cheerful, creative, curious, easy-going, fashionable, frugal,
  generous, impatient, impulsive, loyal, organised, practical, sceptical, sentimental, stubborn`);

const NAMES = new Set([...Object.values(GIVEN_NAMES).flat(), ...NEUTRAL_NAMES]);
const OTHER_WORDS = new Set([...Object.keys(GIVEN_NAMES), ...OCCUPATIONS, ...TRAITS]);

/** Whether a name, gender, job or trait is one that could have been drawn. */
export function isDrawable(text: string): boolean {
  return OTHER_WORDS.has(text) || NAMES.has(text.replace(/ [A-Z]\.$/, ""));
}
